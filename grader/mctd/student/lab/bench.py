"""The one seam between an experiment and the student's functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any, NoReturn

import numpy as np

from mctd.student.contract import FUNCTIONS

Functions = Mapping[str, Callable[..., Any]]


class Blocked(Exception):
    """Its arguments are those of an `Obstacle`."""


class Bench:
    """Calls a student's function on copies, times it, and turns what it returns into arrays."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self.seconds = 0.0

    def __call__(self, name: str, *given: Any) -> list[Any]:
        """One array for each of the function's results. Arguments go by position."""
        arguments = dict(zip(FUNCTIONS[name].parameters, given, strict=False))
        copies = [_copy(parameter, value) for parameter, value in arguments.items()]
        started = perf_counter()
        try:
            returned = self._functions[name](*copies)
        finally:
            self.seconds += perf_counter() - started
        return _arrays(name, returned, arguments)


def _copy(parameter: str, value: Any) -> Any:
    if parameter == "episodes":
        return [*map(list, value)]
    return value.copy() if parameter in ("rewards", "V") else value


def _arrays(name: str, returned: Any, arguments: dict[str, Any]) -> list[Any]:
    n = arguments.get("n_states") or len(arguments.get("V", arguments.get("rewards", ())))
    special = {"delta": (), "n_sweeps": (), "P_hat": (n, n)}
    shapes = [special.get(part, (n,)) for part in FUNCTIONS[name].returns]
    try:
        parts = [returned] if len(shapes) == 1 else list(returned)
        # NumPy would read None as NaN, and so hide a missing `return`.
        arrays = [np.array(part, dtype=float) for part in parts if part is not None]
    except (TypeError, ValueError, OverflowError):
        arrays = []
    if [array.shape for array in arrays] != shapes:
        raise Blocked(name, "malformed", ", ".join(FUNCTIONS[name].returns))
    return arrays


@contextmanager
def fenced(functions: Functions, hung: Sequence[Any]) -> Iterator[None]:
    """Make the `hung` obstacles' functions fail at once, so that their callers do not hang too."""
    homes = [getattr(function, "__globals__", {}) for function in functions.values()]
    swapped = []
    for name, *why in hung:
        for home in homes:
            if name in functions and home.get(name) is functions[name]:
                swapped.append((home, name, home[name]))
                home[name] = partial(_block, (name, *why))
    try:
        yield
    finally:
        for home, name, function in swapped:
            home[name] = function


def _block(obstacle: tuple[Any, ...], *arguments: Any, **keywords: Any) -> NoReturn:
    raise Blocked(*obstacle)
