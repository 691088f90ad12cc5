"""Findings as HTML and as JSON."""

from functools import cache
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined

from mctd import __version__
from mctd.student.contract import FUNCTIONS
from mctd.student.lab import charts
from mctd.student.lab.plan import Estimate, Findings, Obstacle
from mctd.student.lab.sections import SECTIONS
from mctd.student.lab.settings import Settings
from mctd.student.lab.view import View, number
from mctd.student.language import Texts
from mctd.student.worlds import warehouse


class Part(msgspec.Struct, frozen=True):
    """A section, ready to be shown."""

    name: str
    needs: list[Obstacle] = []
    view: View = msgspec.field(default_factory=View)
    curves: dict[str, list[Estimate]] = {}

    @property
    def estimates(self) -> list[Estimate]:
        return [estimate for curve in self.curves.values() for estimate in curve]

    @property
    def strays(self) -> list[str]:
        named = {*self.view.strays, *(e.point.function for e in self.estimates if e.strays)}
        return [function for function in FUNCTIONS if function in named]

    @property
    def status(self) -> str:
        return "blocked" if self.needs else "unexpected" if self.strays else "ok"

    def problems(self, texts: Texts) -> list[str]:
        if self.strays:
            return [texts("lab.problem.strays", functions=", ".join(f"`{f}`" for f in self.strays))]
        return [
            texts(f"lab.problem.{need.reason}", function=need.function, detail=need.detail)
            for need in self.needs
        ]

    def numbers(self) -> dict[str, Any]:
        curves = {name: [*map(_flat, curve)] for name, curve in self.curves.items()}
        common = {"status": self.status, "needs": self.needs, "unexpected": self.strays}
        plain: dict[str, Any] = msgspec.to_builtins(common | {"curves": curves} | self.view.numbers)
        return plain


def part(name: str, found: Findings | list[Obstacle], settings: Settings, texts: Texts) -> Part:
    if isinstance(found, list):
        return Part(name, found)
    return Part(name, [], SECTIONS[name].view(found, settings, texts), found.curves)


def as_json(parts: list[Part], settings: Settings) -> bytes:
    sections = {part.name: part.numbers() for part in parts}
    return msgspec.json.encode({"version": __version__, "settings": settings, "sections": sections})


def as_html(template: str, parts: list[Part], settings: Settings, texts: Texts) -> str:
    return (
        _environment()
        .get_template(template)
        .render(
            parts=parts,
            settings=settings,
            custom=msgspec.structs.replace(settings, seed=0) != Settings(),
            t=texts,
            truth=warehouse.true_values(settings.gamma, settings.slip),
            chart=lambda panels: charts.svg(panels, texts("lab.label.band")),
        )
    )


@cache
def _environment() -> Environment:
    loader = PackageLoader("mctd.student.lab")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.globals |= {"warehouse": warehouse, "number": number}
    # The replay reads its numbers from the page, where NaN has to be null.
    environment.policies["json.dumps_function"] = lambda v, **_: msgspec.json.encode(v).decode()
    return environment


def _flat(estimate: Estimate) -> dict[str, Any]:
    fields = msgspec.structs.asdict(estimate)
    return msgspec.structs.asdict(fields.pop("point")) | fields
