"""The figures of class.html."""

import statistics
from collections import Counter, defaultdict

from msgspec import Struct

from mctd.instructor.classrun.rows import Row
from mctd.student.contract import FUNCTIONS
from mctd.student.rubric import tidy

_BANDS = 10


class Overview(Struct, frozen=True):
    need_human: list[Row]
    totals: int  # How many rows have a total. The others count in no figure.
    mean: float | None
    median: float | None
    bands: dict[str, int]
    marked: int
    passes: dict[str, int]
    mistakes: dict[str, list[Row]]  # The commonest first.


def summarise(rows: list[Row], maximum: float) -> Overview:
    totals = [row.total for row in rows if row.total is not None]
    passes = Counter(name for row in rows for name in row.passed)
    made_by = defaultdict(list)
    for row in rows:
        for mistake in row.mistakes:
            made_by[mistake].append(row)
    return Overview(
        need_human=needing_human(rows),
        totals=len(totals),
        mean=tidy(round(statistics.fmean(totals), 1)) if totals else None,
        median=tidy(statistics.median(totals)) if totals else None,
        bands=_bands(totals, maximum),
        marked=sum(bool(row.marks) for row in rows),
        passes={name: passes[name] for name in FUNCTIONS},
        mistakes=dict(sorted(made_by.items(), key=lambda item: (-len(item[1]), item[0]))),
    )


def needing_human(rows: list[Row]) -> list[Row]:
    """Work that has no mark comes first, and students who handed nothing in last."""
    flagged = (row for row in rows if row.needs_human)
    return sorted(flagged, key=lambda row: (row.cause == "absent", row.total is not None))


def _bands(totals: list[float], maximum: float) -> dict[str, int]:
    """Counts by tenths of the full mark, which has a band to itself."""
    counts = Counter(int(round(total * _BANDS / maximum, 6)) for total in totals)
    labels = [f"{tidy(maximum * band / _BANDS)}+" for band in range(_BANDS)] + [str(maximum)]
    return {label: counts[band] for band, label in enumerate(labels)}
