"""The kit's own, trusted code as functions to call here. This is where NumPy gets imported."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from msgspec import msgpack

from mctd.instructor.reference import as_submission, solution_texts
from mctd.student.calls import Call, Returned, Table
from mctd.student.errors import GraderFault
from mctd.student.worker.invocation import apply, as_outcome, live_arguments
from mctd.student.worker.program import Program
from mctd.student.worker.survey import Plan

Functions = Mapping[str, Callable[..., Any]]

_MAX_STATES = 10_000
_SMALL_BYTES = 400


def define(texts: Mapping[str, str]) -> Functions:
    return Program(Plan(as_submission(texts).sources)).functions


@cache
def reference() -> Functions:
    return define(solution_texts())


def results(functions: Functions, call: Call) -> list[Table] | None:
    """None when the call raises `RuntimeError`, as the contract has it do at times."""
    try:
        return _tables(functions, call.copy())
    except RuntimeError:
        return None


def answer(call: Call) -> list[Table]:
    """The oracle of a class run. The arguments are a student's, so they may be anything."""
    try:
        if call.n_states <= _MAX_STATES:
            encoded = msgpack.encode(call)
            is_small = len(encoded) < _SMALL_BYTES and "n_states" not in call.arguments
            return _small_answer(encoded) if is_small else _tables(reference(), call)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        pass
    raise ValueError(f"{call.function} was called with arguments that do not fit it")


@lru_cache(maxsize=20_000)
def _small_answer(encoded: bytes) -> list[Table]:
    """Every right caller asks the same few thousand questions."""
    return _tables(reference(), msgpack.decode(encoded, type=Call))


@np.errstate(all="ignore")
def _tables(functions: Functions, call: Call) -> list[Table]:
    outcome = as_outcome(call, apply(functions[call.function], call, live_arguments(call)))
    if not isinstance(outcome, Returned):
        raise GraderFault(f"{call.function} in solutions/ returned {outcome.shown}")
    return outcome.tables
