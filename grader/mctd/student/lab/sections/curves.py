"""Error curves: how the sections ask for them, and how they show them."""

from collections.abc import Iterable
from typing import Any

from mctd.student.lab.plan import Curve, Estimate, Point
from mctd.student.lab.settings import Settings
from mctd.student.lab.view import Panel, Rule, Series, Style, Table, number
from mctd.student.language import Texts

MC, TD = "mc_prediction", "td0_prediction"
RUNS = 30
EPISODES = 1000

_STYLES: dict[str, Style] = {
    "mc": "mc",
    "td": "td",
    "mc_constant": "mc",
    "mc_mean": "mean",
    "first_visit": "mean",
    "every_visit": "other",
    "batch_mc": "mc",
    "batch_td": "td",
}


def curve(
    settings: Settings, function: str, varied: str, values: Iterable[float], **fixed: Any
) -> Curve:
    """The error of `function` in the warehouse, as one field of its `Point` is varied."""
    usual = {
        "episodes": settings.episodes or EPISODES,
        "alpha": settings.alpha,
        "gamma": settings.gamma,
        "slip": settings.slip,
    }
    fields: list[dict[str, Any]] = [usual | fixed | {varied: value} for value in values]
    return Curve([Point(function, **each) for each in fields], settings.runs or RUNS)


def curve_panel(
    title: str,
    curves: dict[str, list[Estimate]],
    varied: str,
    texts: Texts,
    rules: Iterable[Rule] = (),
) -> Panel:
    series = []
    for name, estimates in curves.items():
        x = [getattr(estimate.point, varied) for estimate in estimates]
        missed = [(at, *e.band) for at, e in zip(x, estimates, strict=True) if e.band and e.strays]
        y, margin = [e.mean for e in estimates], [2 * (e.standard_error or 0) for e in estimates]
        label = texts(f"lab.label.{name}")
        series.append(Series(label, _STYLES[name], x, y, margin=margin, missed=missed))
    x_label, y_label = texts(f"lab.label.{varied}"), texts("lab.label.error")
    return Panel(title, x_label, y_label, series, [*rules], "" if varied == "gamma" else "xy", x)


def curve_table(title: str, curves: dict[str, list[Estimate]], varied: str, texts: Texts) -> Table:
    first = next(iter(curves.values()))
    head = [texts(f"lab.label.{varied}"), *(f"{getattr(e.point, varied):,g}" for e in first)]
    rows = [[texts(f"lab.label.{name}"), *map(_cell, curves[name])] for name in curves]
    return Table(texts("lab.page.errors", title=title, runs=first[0].runs), head, rows)


def _cell(estimate: Estimate) -> str:
    error = "" if estimate.standard_error is None else f"\n± {number(estimate.standard_error)}"
    return f"{'✗ ' if estimate.strays else ''}{number(estimate.mean)}{error}"
