"""The code in one module or notebook."""

import re

import msgspec

from mctd.student.submission import limits
from mctd.student.submission.sources import Cell
from mctd.student.submission.text import decode


class Unreadable(Exception):
    def __init__(self, reason: str, **values: object) -> None:
        self.reason = reason  # A key under `files` in the catalogue.
        self.values = values


class _NotebookCell(msgspec.Struct, gc=False):
    cell_type: str
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_NotebookCell]


_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"')
_NOT_TEXT = re.compile(r"\A(%PDF-|\{\\rtf)|\x00")
# Python writes these into outputs, and Jupyter reads them back, though JSON forbids them.
_NOT_FINITE = re.compile(r"(NaN|-?Infinity)(?=,?\r?$)", re.M)
_HALF_SURROGATE = re.compile(r"\\\\|(\\ud[89ab]..\\ud[c-f]..)|(\\ud[89a-f]..)", re.I)


def read_cells(data: bytes, named_notebook: bool) -> tuple[Cell, ...]:
    """The content decides, since renaming a notebook to `.py` does not make it a module."""
    text = decode(data)
    if named_notebook or _NOTEBOOK_START.match(text):
        cells = _notebook_cells(text)
    elif _NOT_TEXT.search(text):
        raise Unreadable("not_text")
    else:
        cells = (Cell(_line_feeds(text)),)
    if code_size(cells) > limits.CODE_BYTES:
        raise Unreadable("too_much_code", limit=limits.CODE_BYTES // limits.MB)
    return cells


def code_size(cells: tuple[Cell, ...]) -> int:
    # An empty cell costs time and memory too.
    return sum(len(cell.text.encode()) + 50 for cell in cells)


def _notebook_cells(text: str) -> tuple[Cell, ...]:
    try:
        notebook = _parse(text)
    except (msgspec.DecodeError, RecursionError):
        raise Unreadable("bad_notebook") from None
    return tuple(
        Cell(_line_feeds("".join(cell.source or "")), number)
        for number, cell in enumerate(notebook.cells, start=1)
        if cell.cell_type == "code"
    )


def _parse(text: str) -> _Notebook:
    try:
        return msgspec.json.decode(text, type=_Notebook)
    except msgspec.DecodeError:
        text = _HALF_SURROGATE.sub(lambda escape: "?" if escape[2] else escape[0], text)
        return msgspec.json.decode(_NOT_FINITE.sub("null", text), type=_Notebook)


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
