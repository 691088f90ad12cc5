"""Run one function's cases, and see which of its checks they pass."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from mctd.student.calls import Call, Outcome, Raised, Returned, Stopped
from mctd.student.checks import CHECKS
from mctd.student.checks.cases import Case, size
from mctd.student.checks.check import Broken, Run
from mctd.student.result import Failure
from mctd.student.worker.protocol import Survey

# After this many calls have used up their time or memory, a function's other checks are not run.
_MAX_EXHAUSTED = 3


class Runner(Protocol):
    """A `Session`, or the same in this process for pytest."""

    survey: Survey
    defaults: dict[str, dict[str, float]]
    asked: set[str]
    was_stumped: bool  # Whether a stand-in has gone unanswered, which in a class run none does.

    def load(self, stand_ins: tuple[str, ...] = (), as_lists: bool = False) -> None: ...

    def reload(self) -> None: ...

    def run(self, calls: Sequence[Call], efforts: Sequence[float]) -> list[Outcome]: ...


class Trial:
    def __init__(self, runner: Runner, function: str, cases: Iterable[Case]) -> None:
        self.function = function
        self.failures: dict[str, Failure] = {}  # Each failed check's first case.
        self.not_run: set[str] = set()  # Checks that could not be decided.
        self.runs: list[tuple[Case, list[Run]]] = []
        self._runner = runner
        self._verify = {check.name: check.verify for check in CHECKS[function]}
        self._came_back = False
        self._exhausted = 0
        early: list[Case] = []
        late: list[Case] = []
        for case in cases:
            if not case.late:
                early.append(case)
            elif runner.survey.has_round_number or not case.costly:
                late.append(case)
        self._run(early)
        self._run([case for case in late if case.check not in self.lost])

    @property
    def lost(self) -> set[str]:
        return self.not_run | self.failures.keys()

    @property
    def gave_up(self) -> bool:
        return self._exhausted >= (_MAX_EXHAUSTED if self._came_back else 1)

    @property
    def smallest_failure(self) -> Failure | None:
        wrong_results = (failure for failure in self.failures.values() if failure.law is None)
        return min(wrong_results, key=_hardness, default=None)

    @property
    def first_broken_law(self) -> Failure | None:
        return next((failure for failure in self.failures.values() if failure.law), None)

    def _run(self, cases: list[Case]) -> None:
        while cases and not self.gave_up:
            cases = self._run_until_stopped(cases)
        self.not_run.update(case.check for case in cases)

    def _run_until_stopped(self, cases: list[Case]) -> list[Case]:
        """All the calls go at once. Returns the cases that are left if one of them stops."""
        own = [
            (c, case.effort) for case in cases for c in case.calls if c.function == self.function
        ]
        outcomes = iter(self._runner.run(*zip(*own, strict=True)))
        for index, case in enumerate(cases):
            runs = []
            for call, want in zip(case.calls, case.want, strict=True):
                is_own = call.function == self.function
                outcome = next(outcomes) if is_own else Returned(want or [])
                runs.append(Run(call, outcome, want))
                if isinstance(outcome, Stopped):
                    self._exhausted += outcome.reason != "crash"
                    self._fail(case, runs, Broken(runs[-1]))
                    return [rest for rest in cases[index:] if rest.check != case.check]
                self._came_back = True
            self._judge(case, runs)
        return []

    def _judge(self, case: Case, runs: list[Run]) -> None:
        if self._runner.was_stumped and any(map(_went_unanswered, runs)):
            # Students' stand-ins know only the early cases; see `recorded_answers`.
            if not case.late:
                self.not_run.add(case.check)
            return
        self.runs.append((case, runs))
        try:
            self._verify[case.check](*runs)
        except Broken as broken:
            self._fail(case, runs, broken)

    def _fail(self, case: Case, runs: list[Run], broken: Broken) -> None:
        self.failures.setdefault(case.check, as_failure(case.check, case.calls, runs, broken))


def as_failure(check: str, calls: list[Call], runs: list[Run], broken: Broken) -> Failure:
    run = broken.run
    at = next(index for index, each in enumerate(runs) if each is run)
    return Failure(check, calls, at, run.outcome, run.want, broken.mismatch, broken.law)


def _hardness(failure: Failure) -> tuple[object, ...]:
    """A case without any episodes is the smallest of all, but rarely shows what is wrong."""
    call = failure.calls[failure.at]
    return not call.lengths, size(call)


def _went_unanswered(run: Run) -> bool:
    return isinstance(run.outcome, Raised) and run.outcome.error == "Unanswered"
