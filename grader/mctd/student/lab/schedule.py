"""From the sections' plans to their findings: each measurement once, and each hang once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import ceil, hypot, sqrt
from statistics import fmean
from textwrap import shorten
from typing import Any

import msgspec

from mctd.student.contract import FUNCTIONS
from mctd.student.lab.bands import expected_band
from mctd.student.lab.plan import Estimate, Findings, Job, Obstacle, Plan, Point
from mctd.student.worlds import warehouse

# Runs `experiments.perform` with these keywords, within so many seconds.
Perform = Callable[[Job, dict[str, Any], float], dict[str, Any] | Obstacle]

_GRACE_SECONDS = 3.0
_SLOWDOWN = 30  # How far below its trial's pace a function may fall before it counts as hung.
_STEPS_A_JOB = 50_000
_WALK_STEPS = 9  # The mean length of a random walk.


def blame(job: Job, called: Iterable[str]) -> str:
    """The innermost of the nine among the functions that were running when a job went wrong."""
    return next((name for name in reversed([*called]) if name in FUNCTIONS), job.needs[0])


def raised(function: str, error: str, text: str) -> Obstacle:
    if error == "NotImplementedError":
        # A worker does not load stubs, and raises this with the name of the one that was called.
        return Obstacle(text if text in FUNCTIONS else function, "todo")
    return Obstacle(function, "raised", shorten(f"{error}: {text}" if text else error, 200))


class Schedule:
    def __init__(
        self,
        perform: Perform,
        unwritten: Iterable[Obstacle],
        each: Callable[..., Iterator[Any]] = map,  # A thread pool's `map`, to use more cores.
        progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        self._perform, self._each, self._progress = perform, each, progress
        self._obstacles = {obstacle.function: obstacle for obstacle in unwritten}
        self._pace: dict[str, float] = {}  # Seconds for each transition.
        self._spent: list[float] = []

    @property
    def seconds(self) -> float:
        """The time spent inside the student's functions."""
        return sum(self._spent)

    def carry_out(self, plans: dict[str, Plan], seed: int) -> dict[str, Findings | list[Obstacle]]:
        needed = [name for name in FUNCTIONS if any(name in plan.needs for plan in plans.values())]
        list(self._each(self._try, needed))
        viable = {name: plan for name, plan in plans.items() if not self._in_the_way(plan)}
        asked = [(name, key) for name, plan in viable.items() for key in plan.jobs]
        measurements = [*_measurements(viable.values(), seed)]
        jobs = [viable[name].jobs[key] for name, key in asked] + [job for job, _ in measurements]
        values, done, total = [], 0.0, sum(job.steps for job in jobs)
        for job, reply in zip(jobs, self._each(self._run, jobs), strict=True):
            values.append(reply.get("value"))
            done += job.steps
            self._progress(done / total)

        results = dict(zip(asked, values, strict=False))
        errors: dict[Point, list[float]] = defaultdict(list)
        for (_, points), runs in zip(measurements, values[len(asked) :], strict=True):
            for run in runs or ():
                for point, error in zip(points, run, strict=True):
                    errors[point].append(error)
        return {
            name: self._in_the_way(plan)
            or Findings(
                {key: results[name, key] for key in plan.jobs},
                {k: [_estimate(p, errors[p]) for p in c.points] for k, c in plan.curves.items()},
            )
            for name, plan in plans.items()
        }

    def _try(self, function: str) -> None:
        if reply := self._run(Job("trial", (function,), {"function": function}, steps=0)):
            self._pace[function] = reply["seconds"] / reply["value"]

    def _run(self, job: Job) -> dict[str, Any]:
        """The job's reply, which is empty if something is in its way."""
        known = dict(self._obstacles)
        if known.keys() & job.needs:
            return {}
        hung = {obstacle for obstacle in known.values() if obstacle.reason in ("time", "memory")}
        keywords: dict[str, Any] = {"experiment": job.experiment, "arguments": job.arguments}
        keywords["hung"] = [msgspec.structs.astuple(obstacle) for obstacle in hung]
        pace = max(self._pace.get(function, 0.0) for function in job.needs)
        reply = self._perform(job, keywords, _GRACE_SECONDS + _SLOWDOWN * pace * job.steps)
        if isinstance(reply, dict) and "blocked" not in reply:
            self._spent.append(reply["seconds"])
            return reply
        obstacle = reply if isinstance(reply, Obstacle) else Obstacle(*reply["blocked"])
        for function in {obstacle.function} & {*job.needs} or job.needs:
            self._obstacles.setdefault(function, obstacle)
        return {}

    def _in_the_way(self, plan: Plan) -> list[Obstacle]:
        known = self._obstacles
        met = [known[name] for name in FUNCTIONS if name in known and name in plan.needs]
        # What a function did when called directly says more than what its caller made of it.
        at_fault = {obstacle.function: known.get(obstacle.function, obstacle) for obstacle in met}
        return [at_fault[name] for name in FUNCTIONS if name in at_fault]


def _measurements(plans: Iterable[Plan], seed: int) -> Iterator[tuple[Job, list[Point]]]:
    """Jobs of a few runs each. A point that several sections show is measured once."""
    groups: dict[tuple[str, str, int], list[Point]] = defaultdict(list)
    for curve in (curve for plan in plans for curve in plan.curves.values()):
        group = groups[curve.points[0].function, curve.points[0].world, curve.runs]
        group += [point for point in curve.points if point not in group]
    for (function, world, runs), points in groups.items():
        lengths = warehouse.true_values(1.0, points[0].slip)  # Each step pays the same.
        length = fmean(lengths) / warehouse.REWARD if world == "warehouse" else _WALK_STEPS
        steps = length * sum(point.episodes for point in points)
        together = ceil(_STEPS_A_JOB / steps)
        for first in range(0, runs, together):
            some = [*range(runs)[first : first + together]]
            arguments = {"seed": seed, "runs": some, "points": msgspec.to_builtins(points)}
            yield Job("errors", (function,), arguments, steps * len(some)), points


def _estimate(point: Point, errors: list[float]) -> Estimate:
    # The `statistics` module raises on the infinities that a wrong function can produce.
    runs, mean = len(errors), sum(errors) / len(errors)
    scatter = hypot(*(error - mean for error in errors))
    standard_error = scatter / sqrt(runs * (runs - 1)) if runs > 1 else None
    return Estimate(point, runs, mean, standard_error, expected_band(point, runs))
