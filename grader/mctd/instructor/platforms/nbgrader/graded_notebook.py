"""The notebook that the formgrader and nbgrader's feedback show, made without a kernel.

It has the student's cells, and every cell that nbgrader expects, however the work was handed in.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from mctd.student.submission.sources import Source
from mctd.student.submission.text import decode

Cell = dict[str, Any]

_TAG = re.compile(r"<(?=[A-Za-z/!?])")


class Verdict(NamedTuple):
    text: str
    points: float


class _Role(msgspec.Struct):
    grade_id: str = ""


class _Metadata(msgspec.Struct):
    nbgrader: _Role = msgspec.field(default_factory=_Role)


class StudentCell(msgspec.Struct):
    """Outputs are left behind: nothing vouches for them, and they can hold scripts."""

    cell_type: str
    source: str | list[str] = ""
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)

    @property
    def text(self) -> str:
        return "".join(self.source)


def student_cells(data: bytes) -> list[StudentCell]:
    """Empty when this is no notebook."""
    try:
        return msgspec.convert(json.loads(decode(data))["cells"], list[StudentCell])
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def as_cells(sources: Iterable[Source]) -> list[StudentCell]:
    """Code from any other file, each under its name."""
    return [
        StudentCell("code", text)
        for source in sources
        for text in (f"# {source.path}", *(cell.text for cell in source.cells))
    ]


def graded_notebook(
    released: Mapping[str, Any],
    cells: list[StudentCell],
    verdicts: Mapping[str, Verdict],
    remarks: list[str],
    not_found: str,
) -> bytes:
    """`verdicts` go under their check cells, and `not_found` into each missing solution cell."""
    roles = {_grade_id(cell): cell for cell in released["cells"] if _grade_id(cell)}
    by_text = {"".join(cell["source"]): cell for cell in released["cells"]}
    claims = (c.metadata.nbgrader.grade_id or _grade_id(by_text.get(c.text)) for c in cells)
    # Among the copies of a cell, the last is the one that counts.
    index_of = {name: index for index, name in enumerate(claims) if name in roles}
    name_at = {index: name for name, index in index_of.items()}

    def shown(kind: str, text: str, metadata: Cell, verdict: Verdict | None = None) -> Cell:
        if kind != "code":
            text = text if text in by_text else _TAG.sub("&lt;", text)
            return {"cell_type": "markdown", "metadata": metadata, "source": text}
        outputs = {"execution_count": None, "outputs": _outputs(verdict) if verdict else []}
        return {"cell_type": "code", "metadata": metadata, "source": text, **outputs}

    def in_role(name: str, answer: str) -> Cell:
        role = roles[name]
        text = answer if role["metadata"]["nbgrader"]["solution"] else "".join(role["source"])
        return shown(role["cell_type"], text, role["metadata"], verdicts.get(name))

    body = [shown("markdown", remark, {}) for remark in remarks]
    for index, cell in enumerate(cells):
        name = name_at.get(index)
        body.append(in_role(name, cell.text) if name else shown(cell.cell_type, cell.text, {}))
        if "execution_count" in body[-1]:  # The number by which a diagnosis refers to the cell.
            body[-1]["execution_count"] = index + 1
    body += [in_role(name, not_found) for name in roles if name not in index_of]
    # Version 4.4 is the last that needs no cell ids.
    notebook = {"cells": body, "metadata": released["metadata"], "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def _grade_id(cell: Cell | None) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "") if cell else ""


def _outputs(verdict: Verdict) -> list[Cell]:
    points = {"output_type": "execute_result", "execution_count": None}
    return [
        {"output_type": "display_data", "metadata": {}, "data": {"text/plain": verdict.text}},
        points | {"metadata": {}, "data": {"text/plain": repr(float(verdict.points))}},
    ]
