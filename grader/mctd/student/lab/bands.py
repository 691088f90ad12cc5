"""Where a right answer's mean error lands, from figures recorded with the solutions."""

from functools import cache
from math import sqrt
from pathlib import Path

import msgspec

from mctd.student.lab.plan import Point

RECORD = Path(__file__).with_name("bands.jsonl")


class Recorded(msgspec.Struct, frozen=True):
    """How one run's error at a point is distributed."""

    point: Point
    runs: int
    mean: float
    deviation: float
    reach: float  # The furthest that any run fell from the mean.

    def band(self, runs: int) -> tuple[float, float]:
        """Six standard errors, the record's own included, and room for two freak runs.

        Errors have a long tail, so with few runs the standard errors alone would accuse right code.
        """
        width = 6 * self.deviation * sqrt(1 / runs + 1 / self.runs) + 2 * self.reach / runs
        return max(self.mean - width, 0.0), self.mean + width


def expected_band(point: Point, runs: int) -> tuple[float, float] | None:
    """None unless this very point, with its α, γ and slip, was recorded."""
    return recorded()[point].band(runs) if point in recorded() else None


@cache
def recorded() -> dict[Point, Recorded]:
    lines = msgspec.json.Decoder(Recorded).decode_lines(RECORD.read_bytes())
    return {line.point: line for line in lines}
