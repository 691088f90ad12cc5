"""The solutions, as source text and as functions that the trusted side can call."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from mctd.student.calls import Call, Returned, Table
from mctd.student.contract import MODULES
from mctd.student.errors import GraderFault
from mctd.student.submission.sources import Cell, Source, Submission

Functions = Mapping[str, Callable[..., Any]]

_MAX_STATES = 10_000


def solution_text(module: str) -> str:
    return (files("mctd.instructor.solutions") / f"{module}.py").read_text(encoding="utf-8")


def solution_texts() -> dict[str, str]:
    return {f"{module}.py": solution_text(module) for module in MODULES}


def as_submission(texts: Mapping[str, str]) -> Submission:
    return Submission(tuple(Source(path, (Cell(text),)) for path, text in texts.items()))


def define(texts: Mapping[str, str]) -> Functions:
    """The functions of the kit's own, trusted code, loaded as a student's would be."""
    from mctd.student.worker.program import Program
    from mctd.student.worker.survey import Plan

    return Program(Plan(as_submission(texts).sources)).functions


@cache
def reference() -> Functions:
    return define(solution_texts())


def results(functions: Functions, call: Call) -> list[Table] | None:
    """None when the call raises `RuntimeError`, as the contract has it do at times."""
    import numpy as np

    from mctd.student.worker.invocation import apply, as_outcome, live_arguments

    try:
        with np.errstate(all="ignore"):
            value = apply(functions[call.function], call, live_arguments(call.copy()))
    except RuntimeError:
        return None
    outcome = as_outcome(call, value)
    if not isinstance(outcome, Returned):
        raise GraderFault(f"{call.function} in solutions/ returned {outcome.shown}")
    return outcome.tables


def answer(call: Call) -> list[Table] | None:
    """The oracle of a class run. The arguments are a student's, so they may be anything."""
    refusal = ValueError(f"{call.function} was called with arguments that do not fit it")
    if call.n_states > _MAX_STATES:
        raise refusal
    try:
        return results(reference(), call)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        raise refusal from None
