"""Draw cases with Hypothesis, keeping those on which every right answer must agree."""

from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample
from msgspec import json

from mctd.instructor.oracle import Functions, reference, results
from mctd.student.calls import Call, Raised, Returned, Table
from mctd.student.checks import strategies
from mctd.student.checks.cases import Case
from mctd.student.checks.check import Broken, Check, Run
from mctd.student.checks.strategies.basics import changed
from mctd.student.errors import UnusableInput
from mctd.student.judge.limits import effort

Drawn = Call | tuple[Call, ...]

_QUIET = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
_POOL = 12  # Cases drawn for each one that is kept.
_LATE_STEPS = 45
_CHECKS_THAT_MAY_RAISE = ("sweep_limit", "ab")


def draw_cases(
    check: Check, function: str, rng: Random, most: int, merit: Callable[[Case], int | None]
) -> list[Case]:
    """Up to `most` cases from each of the check's strategies. A `merit` of None rules one out."""
    found = []
    for number, strategy in enumerate(check.given(strategies, function), 1):
        wanted = min(most, check.draws)
        for tries in (1, 10):
            pool = _pool(check, strategy, rng, _POOL * wanted * tries)
            if len(pool) >= 4 * wanted:
                break
        if not pool:
            raise UnusableInput(
                f"the solutions pass no case of strategy {number} of {function}.{check.name}; "
                "fix the check or the solution."
            )
        # Hypothesis favours repeats and zeros, on which many mistakes go unseen.
        rng.shuffle(pool)
        ranked = [(m, _variety(case), case) for case in pool if (m := merit(case)) is not None]
        ranked.sort(key=lambda each: each[:2], reverse=True)
        found += [case for *_, case in ranked[:: max(1, len(ranked) // (2 * wanted))][:wanted]]
    return found


def smallest_case(
    check: Check, function: str, rng: Random, condition: Callable[[Case], bool]
) -> Case | None:
    def is_wanted(drawn: Drawn) -> bool:
        case = as_case(check, drawn)
        return case is not None and condition(case)

    strategy = st.one_of(check.given(strategies, function))
    search = settings(_QUIET, max_examples=600)
    with suppress(NoSuchExample):
        return as_case(check, find(strategy, is_wanted, settings=search, random=rng))
    return None


def as_case(check: Check, drawn: Drawn) -> Case | None:
    """None when rounding could decide the result, or the reference itself fails the check."""
    calls = [drawn] if isinstance(drawn, Call) else list(drawn)
    want = [results(reference(), call) for call in calls]
    if None in want and check.name not in _CHECKS_THAT_MAY_RAISE:
        return None
    pairs = list(zip(calls, want, strict=True))
    if not all(_is_clear_of_tol(call, tables) for call, tables in pairs):
        return None
    case = Case(
        check.name,
        calls,
        want,
        effort=max(effort(call, _sweeps(call, tables)) for call, tables in pairs),
        late=any(map(_could_take_long, calls)),
    )
    return case if passes(check, case, reference()) else None


def passes(check: Check, case: Case, functions: Functions) -> bool:
    runs = []
    try:
        for call, want in zip(case.calls, case.want, strict=True):
            tables = results(functions, call)
            gave_up = Raised("RuntimeError", runtime_error=True)
            runs.append(Run(call, gave_up if tables is None else Returned(tables), want))
        check.verify(*runs)
    except (Broken, ArithmeticError, LookupError, TypeError, ValueError):
        return False
    return True


def _pool(check: Check, strategy: Any, rng: Random, examples: int) -> list[Case]:
    pool: dict[bytes, Case] = {}

    @seed(rng.getrandbits(64))
    @settings(_QUIET, max_examples=examples, phases=[Phase.generate])
    @given(strategy)
    def collect(drawn: Drawn) -> None:
        if case := as_case(check, drawn):
            pool[json.encode(case.calls)] = case

    collect()
    return list(pool.values())


def _variety(case: Case) -> int:
    """Its different transitions, and its different numbers."""
    call = case.calls[0]
    steps = {(s, s_next) for episode in call.episodes for s, _, s_next in episode}
    paid = {r for episode in call.episodes for _, r, _ in episode}
    others = (set(call.argument(name) or ()) for name in ("rewards", "V", "N"))
    return len(steps) + len(paid) + sum(map(len, others))


def _is_clear_of_tol(call: Call, tables: list[Table] | None) -> bool:
    if call.function != "batch_td":
        return True
    margin = min(1e-3, 0.2 / _sweeps(call, tables))  # The sweeps of a long run lie closer together.
    nearby = (changed(call, tol=call.argument("tol") * (1 + sign * margin)) for sign in (-1, 1))
    return all(results(reference(), other) == tables for other in nearby)


def _sweeps(call: Call, tables: list[Table] | None) -> float:
    if call.function != "batch_td":
        return 1
    return call.argument("max_sweeps") if tables is None else tables[1].values[0]


def _could_take_long(call: Call) -> bool:
    is_big = sum(call.lengths) > _LATE_STEPS or call.n_states > _LATE_STEPS
    return is_big or (call.argument("max_sweeps") or 0) > 1_000
