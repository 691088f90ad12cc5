"""What a section asks for, and what it gets back. All of it is plain data."""

from typing import Any, Literal

from msgspec import Struct

World = Literal["warehouse", "random_walk"]


class Job(Struct, frozen=True):
    """One call of a function in `experiments`."""

    experiment: str
    needs: tuple[str, ...]  # The student's functions that it calls.
    arguments: dict[str, Any]
    steps: float  # Roughly how many transitions those will read, which sets its time limit.


class Point(Struct, frozen=True, omit_defaults=True):
    """One measurement: the RMS error of `function` after a run's first `episodes` episodes."""

    function: str
    episodes: int
    gamma: float
    slip: float
    alpha: float | None = None
    first_visit: bool = True
    world: World = "warehouse"


class Curve(Struct, frozen=True):
    points: list[Point]  # All of one function, in one world.
    runs: int


class Plan(Struct, frozen=True):
    jobs: dict[str, Job] = {}
    curves: dict[str, Curve] = {}

    @property
    def needs(self) -> set[str]:
        studied = {function for job in self.jobs.values() for function in job.needs}
        return studied | {curve.points[0].function for curve in self.curves.values()}


class Estimate(Struct, frozen=True):
    """A point's error, averaged over the runs."""

    point: Point
    runs: int
    mean: float
    standard_error: float | None  # One run has none.
    band: tuple[float, float] | None  # Where a right answer lands, if that has been recorded.

    @property
    def strays(self) -> bool:
        return self.band is not None and not self.band[0] <= self.mean <= self.band[1]


class Findings(Struct, frozen=True):
    results: dict[str, Any]  # Under the names that the plan gave its jobs.
    curves: dict[str, list[Estimate]]


class Obstacle(Struct, frozen=True):
    """Why a section cannot be shown."""

    function: str  # The one to work on, which may be a prerequisite of the one that was called.
    reason: Literal["todo", "missing", "raised", "malformed", "time", "memory", "crash", "files"]
    detail: str = ""
