"""Replace a prerequisite that has failed. The right answers cross over; their code does not."""

import inspect
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import msgpack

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
            for key, value in kwargs.items():
                if (key := contract_name.get(key, key)) in parameters:
                    given[key] = value
            if "first_visit" in given:
                given["first_visit"] = bool(given["first_visit"])
            tables = ask(Call(name, _decode_arguments(_encode(given))))
            if tables is None:
                raise Unanswered(name)
            parts = zip(FUNCTIONS[name].returns, tables, strict=True)
            results = [_result(table, given.get(part), as_lists) for part, table in parts]
            return results[0] if len(results) == 1 else tuple(results)

        return call

    return make


def _plain(value: Any) -> Any:
    """For what MessagePack does not know: arrays, iterators, fractions."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    return list(value) if hasattr(value, "__iter__") else float(value)


_encode = msgpack.Encoder(enc_hook=_plain, decimal_format="number").encode
_decode_arguments = msgpack.Decoder(Arguments, strict=False).decode


def _result(table: Table, given: Any, as_lists: bool) -> Any:
    """A table that was passed in is updated in place and returned, which suits either caller."""
    if not table.shape:
        return table.values[0]
    if isinstance(given, (list, np.ndarray)):
        given[:] = table.values
        return given
    return list(table.values) if as_lists else np.array(table.values)
