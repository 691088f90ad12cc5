"""A recursive answer is right, even over 2,000 steps."""

import sys
from functools import cache

_FRAMES = 10_000


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    if sys.platform != "win32" and (3, 12) <= sys.version_info < (3, 12, 3):
        _raise_c_limit_once()


@cache
def _raise_c_limit_once() -> None:
    """Go from the 1,500 nested C calls of early Python 3.12 to the 10,000 of 3.12.3.

    The former stops a function under `functools.cache` at 500 levels. There is no setting for it,
    but leaving a call that was never entered adds one to what remains.
    """
    import ctypes

    for _ in range(10_000 - 1_500):
        ctypes.pythonapi.Py_LeaveRecursiveCall()
