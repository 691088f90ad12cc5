"""Panels as one SVG. Its text stays text, so the browser supplies the Chinese font."""

import io
import warnings
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from numpy.typing import ArrayLike, NDArray

from mctd.student.lab.view import Panel, Series, Style

# Okabe and Ito's colours. Lines and markers differ as well, so colour is never the only clue.
_LOOKS: dict[Style, tuple[str, str, str]] = {
    "mc": ("#d55e00", "-", "o"),
    "td": ("#0072b2", "--", "s"),
    "mean": ("#009e73", "-.", "^"),
    "other": ("#882255", ":", "D"),
    "plain": ("#444444", ":", "v"),
}
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mctd",  # The same figure is the same text.
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "legend.edgecolor": "none",
    "legend.fontsize": 9,
    "lines.markersize": 4.5,
}
_BAND: dict[str, Any] = {"linewidth": 7, "alpha": 0.3}
_LARGEST = 1e12  # Values that have diverged further are left out.
_SMALLEST = 1e-11  # Below this an error is rounding, which a logarithmic axis would magnify.
_TICKS = FuncFormatter(lambda value, _: f"{value:,g}".replace("-", "−"))


def svg(panels: list[Panel], band_label: str) -> str:
    """Two panels to a row; an odd one out has its row to itself."""
    rows: list[Any] = [[i, min(i + 1, len(panels) - 1)] for i in range(0, len(panels), 2)]
    text = io.StringIO()
    # Matplotlib only measures the text, so its warnings of missing glyphs mean nothing here.
    with style.context(["default", _SETTINGS]), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(9, 3.8 * len(rows)), layout="constrained")
        mosaic = [*figure.subplot_mosaic(rows).values()]
        for index, (axes, panel) in enumerate(zip(mosaic, panels, strict=True)):
            if panel.shares_axes:
                axes.sharex(mosaic[index - 1])
                axes.sharey(mosaic[index - 1])
            _draw(axes, panel, band_label)
        for axes, panel in zip(mosaic, panels, strict=True):
            _label_ticks(axes, panel)
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return text.getvalue()[text.getvalue().index("<svg") :]


def _draw(axes: Axes, panel: Panel, band_label: str) -> None:
    axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label, axisbelow=True)
    heights = np.concatenate([_drawable(series.y) for series in panel.series])
    if "y" in panel.log and (heights > _SMALLEST).any() and not (heights <= _SMALLEST).any():
        axes.set_yscale("log")
    if "x" in panel.log:
        axes.set_xscale("log")
    for series in panel.series:
        _plot(axes, series)
    if any(series.missed for series in panel.series):
        axes.plot([], [], color="black", label=band_label, **_BAND)
    for rule in panel.rules:
        colour, dashes, _ = _LOOKS[rule.style]
        draw = axes.axvline if rule.axis == "x" else axes.axhline
        draw(float(_drawable(rule.at)), color=colour, linestyle=dashes, label=rule.label)
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(handles, [*map(_padded, labels)])


def _padded(label: str) -> str:
    """Older versions of Matplotlib leave half an em too little for a Chinese character."""
    return label + "\N{EN SPACE}" * sum(east_asian_width(each) in "WF" for each in label)


def _plot(axes: Axes, series: Series) -> None:
    colour, dashes, marker = _LOOKS[series.style]
    x, y = _drawable(series.x), _drawable(series.y)
    if series.kind == "stems":
        axes.vlines(x, 0, y, color=colour)
    marker = "X" if series.kind == "crosses" else marker
    dashes = dashes if series.kind == "line" else "none"
    size = 9 if series.kind == "crosses" else None
    axes.plot(x, y, color=colour, linestyle=dashes, marker=marker, ms=size, label=series.label)
    if series.margin:
        margin = _drawable(series.margin)
        axes.fill_between(x, y - margin, y + margin, color=colour, alpha=0.2, linewidth=0)
    if series.missed:
        at, low, high = zip(*series.missed, strict=True)
        axes.vlines(at, low, high, color=colour, **_BAND)


def _label_ticks(axes: Axes, panel: Panel) -> None:
    if panel.x_ticks:
        # A student's own α or γ may lie too near the lesson's for both labels to fit.
        places = np.log(panel.x_ticks) if "x" in panel.log else np.array(panel.x_ticks)
        roomy = np.diff(places, append=np.inf) > np.ptp(places) / 20
        axes.set_xticks(np.array(panel.x_ticks)[roomy])
    if axes.get_yscale() == "linear":
        axes.set_ylim(bottom=0)
    elif (span := axes.get_ylim()[1] / axes.get_ylim()[0]) < 1000:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if span > 5 else "all"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_TICKS)
        axis.set_minor_locator(NullLocator())


def _drawable(values: ArrayLike) -> NDArray[np.float64]:
    array = np.array(values, dtype=float)
    return np.where(np.abs(array) < _LARGEST, array, np.nan)
