"""Mistakes whose numbers depend on how the code is written: each is known by when it fails."""

import re
from collections.abc import Callable
from math import isfinite, trunc
from typing import Any

from msgspec.structs import replace

from mctd.student.calls import EARLIER_RESULT, Call, Outcome, Raised, Returned
from mctd.student.checks.cases import PUBLIC, load_cases
from mctd.student.checks.check import Run, same
from mctd.student.contract import FUNCTIONS
from mctd.student.diagnosis.symptoms import number_probes, shows
from mctd.student.judge.trial import Runner, Trial

# What NumPy and Python say of a table indexed by None, or of the array that comes of it.
_NONE_AS_INDEX = re.compile("scalar|sequence|broadcast|ambiguous|indices|NoneType")


class Evidence:
    """A function's runs, sorted into right and wrong, and a way to make more."""

    def __init__(self, trial: Trial, runner: Runner) -> None:
        self.trial = trial
        self.runner = runner
        self.right: list[Run] = []
        self.wrong: list[Run] = []
        self.probes: dict[int, tuple[Run, bool]] = {}
        numbers = number_probes(load_cases(PUBLIC, trial.function), trial.function)
        for _, runs in trial.runs:
            for run in runs:
                is_right = shows(run.outcome, run.want)
                if run.call.function == trial.function:
                    (self.right if is_right else self.wrong).append(run)
                if id(run.call) in numbers:
                    self.probes[numbers[id(run.call)]] = run, is_right

    def fails_only(self, condition: Callable[[Run], bool]) -> bool:
        return bool(self.wrong) and all(map(condition, self.wrong))

    def call(self, **arguments: Any) -> Outcome:
        """Arguments that the function does not take are left out."""
        function = FUNCTIONS[self.trial.function]
        taken: Any = {name: arguments[name] for name in function.parameters if name in arguments}
        return self.runner.run([Call(function.name, taken)], [1.0])[0]


def changes_its_input(evidence: Evidence) -> bool:
    failure = evidence.trial.failures.get("inputs")
    return not evidence.wrong and failure is not None and failure.law == "inputs"


def keeps_state(evidence: Evidence) -> bool:
    """Calls that were wrong among the others are right when each is the first."""
    if not evidence.wrong:
        outcomes = (run.outcome for run in evidence.right)
        return any(isinstance(o, Returned) and EARLIER_RESULT in o.changed for o in outcomes)
    small = [run for run in evidence.wrong if _is_quick(run.call)]
    for run in small[:: max(1, len(small) // 6)]:
        evidence.runner.reload()
        if not shows(evidence.runner.run([replace(run.call, watched=False)], [1.0])[0], run.want):
            return False
    return bool(small)


def hard_codes_ab(evidence: Evidence) -> bool:
    answer = [0, 0.75] if evidence.trial.function == "batch_mc" else [0.75, 0.75]
    returned = [_first_result(run.outcome) for run in evidence.wrong if run.call.n_states >= 2]
    return len(returned) > 5 and all(same(V[:2], answer) for V in returned)


def indexes_with_none(evidence: Evidence) -> bool:
    """It breaks on every ending, and works on an episode that is cut off before its end."""

    def breaks_at_an_ending(run: Run) -> bool:
        ends = any(episode[-1][2] is None for episode in run.call.episodes)
        if isinstance(run.outcome, Returned):  # With one state, NumPy may let the new axis pass.
            new_axis = any(len(table.shape) == 2 for table in run.outcome.tables)
            return ends and (new_axis or run.call.n_states == 1)
        is_error = isinstance(run.outcome, Raised) and bool(_NONE_AS_INDEX.search(run.outcome.text))
        return ends and (is_error or run.call.n_states == 1)

    def on(s_next: int | None) -> list[float]:
        step = (1, 2.0, s_next)
        data = {"V": [4.0, 1.0], "n_states": 2, "transition": step, "episodes": [[step]]}
        return _first_result(evidence.call(gamma=0.5, alpha=0.5, tol=9.0, max_sweeps=5, **data))

    expected = {"td_error": [3.0], "td0_update": [4.0, 2.5]}.get(evidence.trial.function, [0, 1.0])
    return evidence.fails_only(breaks_at_an_ending) and same(on(0), expected) and not on(None)


def divides_by_discount(evidence: Evidence) -> bool:
    def discount_vanishes(run: Run) -> bool:
        return bool(run.call.argument("gamma") ** (max(run.call.lengths, default=1) - 1) < 1e-6)

    def lost_its_digits(run: Run) -> bool:
        return run.call.argument("gamma") > 0 and isinstance(run.outcome, Returned)

    return evidence.fails_only(discount_vanishes) and (
        any(map(_divided_by_zero, evidence.wrong))
        or sum(map(lost_its_digits, evidence.wrong)) > len(evidence.wrong) / 2 > 1
    )


def divides_by_no_visits(evidence: Evidence) -> bool:
    def has_unvisited_state(run: Run) -> bool:
        return len({s for episode in run.call.episodes for s, _, _ in episode}) < run.call.n_states

    def is_singular(run: Run) -> bool:
        """It proves nothing: NaN can cause it, but so can a row of zeros."""
        return isinstance(run.outcome, Raised) and run.outcome.text == "Singular matrix"

    telling = any(run.call.episodes and not is_singular(run) for run in evidence.wrong)
    return telling and evidence.fails_only(
        lambda run: has_unvisited_state(run) and _divided_by_zero(run)
    )


def takes_nan_for_converged(evidence: Evidence) -> bool:
    return evidence.fails_only(
        lambda run: run.want is None and not all(map(isfinite, _first_result(run.outcome)))
    )


def stores_integers(evidence: Evidence) -> bool:
    """Whole results are right, and others are cut toward zero, which `round` and `//` do not do."""

    def mean_of(a: float, b: float) -> float | None:
        """Ask for (a + b) / 2 in the function's own terms: a discount, a step or an average."""
        episodes = [[(0, a, None)], [(0, b, None)]]
        data: dict[str, Any] = {"rewards": [0, a + b], "episodes": episodes}
        if evidence.trial.function == "td0_prediction":
            data = {"episodes": [[(0, a + b, None)]], "alpha": 0.5}
        return next(iter(_first_result(evidence.call(n_states=1, gamma=0.5, **data))), None)

    def return_of(a: float, b: float) -> float | None:
        """The same number, as the return of a first step."""
        episodes = [[(0, 0, 1), (1, a + b, None)]]
        outcome = evidence.call(rewards=[0, a + b], episodes=episodes, n_states=2, gamma=0.5)
        return next(iter(_first_result(outcome)), None)

    def cuts(result: Callable[[float, float], float | None], a: float, b: float) -> bool:
        wrong = {trunc((a + b) / 2), (trunc(a) + trunc(b)) / 2} - {(a + b) / 2}
        return result(2, 8) == 5 and result(a, b) in wrong and -(result(-a, -b) or 0) in wrong

    return cuts(mean_of, 3, 4) or cuts(mean_of, 2.75, 4.75) or cuts(return_of, 3, 4)


def _first_result(outcome: Outcome) -> list[float]:
    """Nothing, unless it is a number or a vector."""
    if isinstance(outcome, Returned) and outcome.tables and len(outcome.tables[0].shape) < 2:
        return outcome.tables[0].values
    return []


def _divided_by_zero(run: Run) -> bool:
    if isinstance(run.outcome, Returned):
        got = (value for table in run.outcome.tables for value in table.values)
        want = (value for table in run.want or () for value in table.values)
        return any(isfinite(w) and not isfinite(g) for g, w in zip(got, want, strict=False))
    errors = ("ZeroDivision", "FloatingPoint", "Overflow", "LinAlg", "Statistics")
    return isinstance(run.outcome, Raised) and run.outcome.error.removesuffix("Error") in errors


def _is_quick(call: Call) -> bool:
    return sum(call.lengths) <= 20 and (call.argument("max_sweeps") or 0) <= 100


def _all_but(*names: str) -> tuple[str, ...]:
    return tuple(name for name in FUNCTIONS if name not in names)


_RETURNS = ("discounted_returns", "mc_update", "mc_prediction", "batch_mc")
_TD = ("td_error", "td0_update", "td0_prediction", "batch_td")

# Each family's functions and test, in the order in which they are tried.
FAMILIES: dict[str, tuple[tuple[str, ...], Callable[[Evidence], bool]]] = {
    "input-mutated": (_all_but("td0_update"), changes_its_input),
    "hard-coded-ab": (("batch_mc", "batch_td", "certainty_equivalence"), hard_codes_ab),
    "state-kept-between-calls": (tuple(FUNCTIONS), keeps_state),
    "terminal-unguarded": (_TD, indexes_with_none),
    "divides-by-discount": (_RETURNS, divides_by_discount),
    "unvisited-divides-by-zero": (("mc_prediction", "certainty_equivalence"), divides_by_no_visits),
    "nan-passes-as-converged": (("batch_td",), takes_nan_for_converged),
    "integer-dtype": (_all_but("mc_update", "td_error", "td0_update", "batch_td"), stores_integers),
}
