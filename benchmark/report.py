"""The table of results, and the machine that they came from."""

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmark.measure import Usage

_PACKAGES = ("mctd", "numpy", "pytest", "hypothesis", "nbgrader", "ipykernel")


class Row(NamedTuple):
    what: str
    measured: str
    ratio: float | None = None
    target: str = ""
    met: bool | None = None

    @property
    def cells(self) -> list[str]:
        ratio = "" if self.ratio is None else f"{self.ratio:.3g}×"
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        return [self.what, self.measured, ratio, self.target, verdict]


def at_least(bound: float, what: str, measured: str, ratio: float) -> Row:
    return Row(what, measured, ratio, f"at least {bound:g}×", ratio >= bound)


def at_most(bound: float, what: str, measured: str, ratio: float) -> Row:
    return Row(what, measured, ratio, f"at most {bound:g}×", ratio <= bound)


def for_all(what: str, holds: dict[str, bool]) -> Row:
    """Whether something holds for every student, with the first few for whom it does not."""
    exceptions = [student for student, it_holds in holds.items() if not it_holds]
    measured = f"{len(holds) - len(exceptions):,} of {len(holds):,}"
    measured += f"; not {', '.join(exceptions[:5])}" if exceptions else ""
    return Row(what, measured, None, "all", not exceptions)


def whole_run(name: str, usage: Usage) -> Row:
    return Row(
        f"The whole run of {name}",
        f"{duration(usage.wall)}, with {duration(usage.cpu)} of CPU time; "
        f"the whole machine used {duration(usage.machine_cpu)} meanwhile",
        target="an otherwise idle machine",
        met=usage.machine_cpu < 1.1 * usage.cpu + 0.1,
    )


def duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    installed = {each.name.lower(): each.version for each in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} of "
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"Linux {platform.release()}. Python {platform.python_version()}, {versions}."
    )


def as_text(row: Row) -> str:
    what, measured, ratio, target, verdict = row.cells
    judged = "  ".join(filter(None, [ratio, target and f"(target: {target})", verdict]))
    return "\n    ".join(filter(None, [what, measured, judged]))


def as_markdown(rows: list[Row]) -> str:
    lines = [["What", "Measured", "Ratio", "Target", "Result"], 5 * ["---"]]
    lines += [row.cells for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
