"""What a section shows, described without drawing it."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

# A method keeps its colour, line and marker from figure to figure.
Style = Literal["mc", "td", "mean", "other", "plain"]


class Series(Struct, frozen=True):
    label: str
    style: Style
    x: Sequence[float]
    y: Sequence[float]
    kind: Literal["line", "stems", "crosses"] = "line"
    margin: Sequence[float] = ()  # Shaded on both sides of the line.
    missed: Sequence[tuple[float, float, float]] = ()  # (x, low, high) of each band that it left.


class Rule(Struct, frozen=True):
    """A straight line across a panel."""

    label: str
    axis: Literal["x", "y"]
    at: float
    style: Style = "plain"


class Panel(Struct, frozen=True):
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    rules: list[Rule] = []
    log: str = ""  # The axes that are logarithmic: "x", "y" or "xy".
    x_ticks: Sequence[float] = ()
    shares_axes: bool = False  # With the panel before it.


class Table(Struct, frozen=True):
    caption: str
    head: list[str]
    rows: list[list[str]]


class View(Struct, frozen=True):
    panels: list[Panel] = []
    tables: list[Table] = []
    remarks: list[str] = []  # What these numbers show.
    numbers: dict[str, Any] = {}  # For the JSON, beside the curves.
    headline: list[Table] = []  # Shown before the panels.
    strays: list[str] = []  # Functions whose results, curves aside, are not the expected ones.


def number(value: float, digits: int = 3) -> str:
    return (f"{value:.{digits}f}" if abs(value) < 1e6 else f"{value:.1e}").replace("-", "−")
