"""Replace a prerequisite that has failed. The right answers cross over; their code does not."""

import inspect
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from mctd.student.calls import Arguments, Call, Oracle, Table
from mctd.student.contract import FUNCTIONS
from mctd.student.worker.program import Function, StandIn


class Unanswered(BaseException):
    """The judge has no answer for these arguments. A student's `except Exception` lets it by."""


def stand_in(ask: Oracle, as_lists: bool) -> StandIn:
    def make(name: str, original: Function | None) -> Function:
        parameters = FUNCTIONS[name].parameters
        # The caller uses the names that the student gave to the parameters.
        contract_name = {}
        with suppress(TypeError, ValueError):
            own = inspect.signature(original).parameters  # type: ignore[arg-type]
            renamed = zip(own, parameters, strict=False)
            contract_name = {old: new for old, new in renamed if old not in parameters}

        def call(*args: Any, **kwargs: Any) -> Any:
            given = dict(zip(parameters, args, strict=False))
            given |= {contract_name.get(key, key): value for key, value in kwargs.items()}
            plain = {key: _plain(value) for key, value in given.items() if key in parameters}
            if "first_visit" in plain:
                plain["first_visit"] = bool(plain["first_visit"])
            tables = ask(Call(name, msgspec.convert(plain, Arguments, strict=False)))
            if tables is None:
                raise Unanswered(name)
            parts = zip(FUNCTIONS[name].returns, tables, strict=True)
            results = [_result(table, given.get(part), as_lists) for part, table in parts]
            return results[0] if len(results) == 1 else tuple(results)

        return call

    return make


def _plain(value: Any) -> Any:
    if value is None or type(value) in (int, float, bool, str):
        return value
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    return [_plain(item) for item in value] if hasattr(value, "__iter__") else float(value)


def _result(table: Table, given: Any, as_lists: bool) -> Any:
    """A table that was passed in is updated in place and returned, which suits either caller."""
    if not table.shape:
        return table.values[0]
    if isinstance(given, (list, np.ndarray)):
        given[:] = table.values
        return given
    return list(table.values) if as_lists else np.array(table.values)
