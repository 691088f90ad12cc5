"""Students' notebooks, and real nbgrader to hand them to."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import nbformat

from mctd.instructor.authoring.stubs import function_source
from mctd.student.contract import FUNCTIONS

RIGHT = {name: function_source(name, "en") for name in FUNCTIONS}


def changed(name, old, new):
    assert old in RIGHT[name]
    return RIGHT[name].replace(old, new)


def with_body(name, body):
    return RIGHT[name].partition("### BEGIN SOLUTION")[0] + body


# One mistake that two other functions build on, and one that earns partial credit.
PARTLY_RIGHT = RIGHT | {
    "td_error": changed("td_error", "r + gamma * V_next", "r + V_next"),
    "batch_mc": changed("batch_mc", "np.nan)", "0.0)"),
}


def filled_in(text, answers):
    notebook = nbformat.reads(text, as_version=4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    return notebook


def position(notebook, cell_id):
    return [cell.id for cell in notebook.cells].index(cell_id)


def nbgrader(*args, cwd, env=None):
    # It runs `alembic`, and its kernel `python`, from PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *args],
        cwd=cwd,
        env=os.environ | {"PATH": path} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def column(path, key, value):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: float(row[value]) if row[value] else None for row in csv.DictReader(file)}


def exported(course):
    nbgrader("export", "--to", "export.csv", cwd=course)
    return column(course / "export.csv", "student_id", "score")
