"""The lesson as a notebook, generated from `solutions/`. Its cells carry nbgrader's metadata."""

import json
from collections.abc import Iterator
from typing import Any

from mctd.instructor.authoring import stubs
from mctd.instructor.language import instructor_texts
from mctd.student.contract import FUNCTIONS
from mctd.student.rubric import POINTS

Cell = dict[str, Any]

# Every cell that needs it imports it, so a variable of the same name cannot stand in for a check.
_IMPORT = "from mctd.student import notebook"

_AB_SURPRISE = """\
from mctd.student.worlds import ab

if notebook.ready("batch_mc", "batch_td", lang="{lang}"):
    print("MC: [V(A), V(B)] =", np.round(batch_mc(ab.episodes(), 2), 6))
    print("TD: [V(A), V(B)] =", np.round(batch_td(ab.episodes(), 2, alpha=0.05)[0], 6))"""

# What follows a function's check cell: a key under `notebook.after`, and the code that shows it.
_INTERLUDES = {
    "td0_prediction": ("race", '\nnotebook.experiment("mc_vs_td", lang="{lang}")'),
    "batch_td": ("surprise", _AB_SURPRISE),
    "certainty_equivalence": ("ab", '\nnotebook.experiment("ab", lang="{lang}")'),
}


def check_cell_id(function: str) -> str:
    return f"check_{function}"


def source_notebook(lang: str) -> str:
    """With the solutions between their markers, for nbgrader's `source/`."""
    return _as_json(list(_cells(lang)))


def student_notebook(lang: str) -> str:
    cells = _cells(lang)
    return _as_json([c | {"source": stubs.without_solutions(c["source"], lang)} for c in cells])


def _cells(lang: str) -> Iterator[Cell]:
    texts = instructor_texts(lang)

    def prose(key: str, **values: object) -> Cell:
        # Formulas are full of braces, so only texts that take values are formatted.
        text = texts(f"notebook.{key}", **values) if values else texts.entry(f"notebook.{key}")
        return _cell("markdown", key.replace(".", "-"), text)

    yield prose("welcome", rules=stubs.rules(lang))
    yield _cell("code", "imports", stubs.preamble())
    for name in FUNCTIONS:
        yield prose(f"before.{name}")
        yield _cell("code", name, stubs.function_source(name, lang), solution=True)
        code = f'{_IMPORT}\n\nnotebook.check("{name}", lang="{lang}")'
        yield _cell("code", check_cell_id(name), code, grade=True, locked=True, points=POINTS[name])
        if name in _INTERLUDES:
            key, code = _INTERLUDES[name]
            yield prose(f"after.{key}")
            yield _cell("code", key, f"{_IMPORT}\n{code.format(lang=lang)}")
    yield prose("closing")


def _cell(kind: str, name: str, source: str, **nbgrader: float) -> Cell:
    metadata: dict[str, Any] = {}
    if nbgrader:
        plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        metadata["nbgrader"] = plain | nbgrader | {"grade_id": name, "schema_version": 3}
        metadata |= {"deletable": False, "editable": "locked" not in nbgrader}
    cell = {"cell_type": kind, "id": name, "metadata": metadata, "source": source.strip()}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def _as_json(cells: list[Cell]) -> str:
    notebook = {
        "cells": [c | {"source": c["source"].rstrip().splitlines(keepends=True)} for c in cells],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"
