"""The cells that a kernel has run, as a submission. No notebook file is needed."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from mctd.student.contract import FUNCTIONS
from mctd.student.submission.sources import Cell, Source

_DEFINITION = re.compile(rf"^def\s+({'|'.join(FUNCTIONS)})\b", re.MULTILINE)


def as_source(history: Sequence[str]) -> Source:
    """Places in it read `In[7]:3`, by the number that the notebook shows beside the cell."""
    return Source("In", tuple(Cell(text, number) for number, text in enumerate(history) if text))


def own_modules() -> Iterator[Source]:
    """The student's files that the cells have imported."""
    for name in list(sys.modules):
        path = Path(f"{name.replace('.', '/')}.py")
        if path.is_file():
            from mctd.student.submission.files import read_submission  # Few notebooks need it.

            yield from (Source(path.as_posix(), s.cells) for s in read_submission(path).sources)


def latest_versions(history: Sequence[str]) -> list[str]:
    """With each function's earlier tries renamed, so that none hides a fault in the last.

    The rest of their cells stays, since the last try may rely on an import or a helper there.
    """
    last_cell = {name: n for n, text in enumerate(history) for name in _DEFINITION.findall(text)}

    def renamed(text: str, number: int) -> str:
        return _DEFINITION.sub(lambda d: d[0] if last_cell[d[1]] == number else "def _tried", text)

    return [renamed(text, number) for number, text in enumerate(history)]
