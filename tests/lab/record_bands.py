"""Record the lab's expected bands from the solutions: `python tests/lab/record_bands.py`.

Run it after changing a world or a section's default points. It takes a few minutes.
"""

import importlib
from collections import defaultdict

import msgspec
import numpy as np

from mctd.student.contract import FUNCTIONS
from mctd.student.lab import bands, experiments
from mctd.student.lab.sections import SECTIONS
from mctd.student.lab.settings import Settings

SEED = -1  # No student can ask for it.
SOLUTIONS = {
    name: getattr(importlib.import_module(f"mctd.instructor.solutions.{function.module}"), name)
    for name, function in FUNCTIONS.items()
}


def default_points():
    plans = [section.plan(Settings()) for section in SECTIONS.values()]
    return [*dict.fromkeys(p for plan in plans for c in plan.curves.values() for p in c.points)]


def errors(points, seed, runs):
    """One row for each run, one column for each point."""
    arguments = {"seed": seed, "runs": range(runs), "points": msgspec.to_builtins(points)}
    return np.array(experiments.perform(SOLUTIONS, "errors", arguments)["value"])


def record():
    groups = defaultdict(list)
    for point in default_points():
        # A short run now and then misses a state altogether; it takes many to see that happen.
        groups[point.world, 8000 if point.episodes <= 100 else 800].append(point)
    for (_, runs), points in groups.items():
        for point, column in zip(points, errors(points, SEED, runs).T, strict=True):
            figures = column.mean(), column.std(), np.abs(column - column.mean()).max()
            yield bands.Recorded(point, runs, *(float(f"{figure:.5g}") for figure in figures))


if __name__ == "__main__":
    bands.RECORD.write_bytes(msgspec.json.Encoder().encode_lines([*record()]))
