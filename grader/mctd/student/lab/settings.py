"""The knobs that a student may turn. The defaults are the lesson's."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, cast

from msgspec import Struct

from mctd.student.errors import UnusableInput
from mctd.student.language import Texts
from mctd.student.worlds import warehouse


class Settings(Struct, frozen=True):
    seed: int = 0
    runs: int | None = None  # None leaves each experiment with the lesson's own number.
    episodes: int | None = None
    alpha: float = 0.1
    gamma: float = warehouse.GAMMA
    slip: float = warehouse.SLIP


# Each setting's type, least and greatest value. With more slip, episodes run to hundreds of steps.
_RANGES: dict[str, tuple[type, float, float]] = {
    "seed": (int, 0, 2**32 - 1),
    "runs": (int, 1, 1000),
    "episodes": (int, 1, 100_000),
    "alpha": (float, 0.0001, 1),
    "gamma": (float, 0, 1),
    "slip": (float, 0, 0.5),
}


def read_settings(given: Mapping[str, Any], texts: Texts) -> Settings:
    """Settings from options or keywords, where None means the default."""
    values = {}
    for name, value in given.items():
        if name not in _RANGES:
            raise UnusableInput(texts("lab.refused.setting", name=name, names=", ".join(_RANGES)))
        if value is None:
            continue
        kind, low, high = _RANGES[name]
        if not (
            isinstance(value, Integral if kind is int else Real)
            and low <= cast(float, value) <= high
        ):
            key = f"lab.refused.{kind.__name__}"
            raise UnusableInput(texts(key, name=name, value=repr(value), low=low, high=high))
        values[name] = kind(value)
    return Settings(**values)
