"""From passed checks to points. A stored result stays valid when anything here changes."""

import math

from msgspec import Struct

from mctd.student.result import Result

POINTS: dict[str, float] = {
    "discounted_returns": 10,
    "mc_update": 15,
    "mc_prediction": 5,
    "batch_mc": 10,
    "td_error": 5,
    "td0_update": 10,
    "td0_prediction": 5,
    "batch_td": 20,
    "certainty_equivalence": 20,
}

# A check's share of its function's points, by `check` or `function.check`. The rest weigh 1.
WEIGHTS: dict[str, float] = {
    "values": 4,
    "first_visit": 3,
    "every_visit": 3,
    "stopping": 3,
    "model": 3,
    "edges": 2,
}


class Rubric(Struct, frozen=True):
    """Changes to `POINTS` and `WEIGHTS`."""

    points: dict[str, float] = {}
    weights: dict[str, float] = {}

    def maximum(self, function: str) -> float:
        return self.points.get(function, POINTS[function])

    def marks(self, result: Result) -> dict[str, float]:
        """Each function's points, rounded down so that a failed check always costs something."""
        weights = WEIGHTS | self.weights
        marks = {}
        for name, function in result.functions.items():
            earned = possible = 0.0
            for check, passed in function.checks.items():
                weight = weights.get(f"{name}.{check}", weights.get(check, 1))
                possible += weight
                earned += weight * passed
            share = earned / possible if possible else 0
            maximum = self.maximum(name)
            marks[name] = tidy(maximum if share == 1 else math.floor(maximum * share * 10) / 10)
        return marks

    def total(self, result: Result) -> float:
        return tidy(sum(self.marks(result).values()))


def tidy(points: float) -> float:
    """Points as they are written everywhere: 85 rather than 85.0, and no rounding dust."""
    points = round(points, 2)
    return int(points) if points == int(points) else points
