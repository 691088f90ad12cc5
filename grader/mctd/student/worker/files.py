"""A student's files once parsed: what each defines, and which one an import means."""

import ast
import posixpath
import re
import sys
from enum import IntEnum

from mctd.student.contract import FUNCTIONS, MODULES
from mctd.student.message import Message, location, message
from mctd.student.submission.sources import Cell, Source
from mctd.student.worker.parsing import IMPORTS, imports_in, parse
from mctd.student.worker.statements import Statement

TOO_BIG = "load.too_big"
NEWER_SYNTAX = "load.newer_syntax"

# `mc (1)`, `td0-2` and `mc - Copy` are copies of `mc` and `td0`.
_COPY = re.compile(r"(.+?)(?:\s*[(（](\d{1,4})[)）]|-(\d{1,4})|[ _-]+(?:copy|副本))?")
_DEF = re.compile(r"\bdef\s+(\w+)")
_PYTHON_3_12 = re.compile(r"type \w+.*=|(?:def|class) \w+\[")
_FULL_WIDTH = re.compile(r"invalid (?:non-printable )?character.*U\+(?:FF..|30..|201.)")


class Progress(IntEnum):
    """How far along a definition is. One that is further along always wins."""

    STUB = 0
    ASSIGNED = 1  # Bound by something other than a `def`.
    STARTED = 2  # It still ends in `raise NotImplementedError`.
    FINISHED = 3


class File:
    def __init__(self, source: Source, root: str = "") -> None:
        """With a `root`, code is compiled under its real path, which debuggers need."""
        self.path = source.path
        self.folder, name = posixpath.split(source.path)
        self.stem = posixpath.splitext(name)[0]
        self.is_notebook = any(cell.number for cell in source.cells)
        copy = _COPY.fullmatch(self.stem.lower().removesuffix(".py"))
        self.module = copy[1] if copy else ""
        self.copy_number = int(copy[2] or copy[3] or 0) if copy else 0
        self.statements: list[Statement] = []
        self.cells: dict[str, Cell] = {}  # By the file name that their code is compiled under.
        self.syntax_errors: list[Message] = []
        self.broken: dict[str, Message] = {}  # The functions that a syntax error hides.
        for cell in source.cells:
            suffix = "" if cell.number is None else f" [{cell.number}]"
            self._add(cell, posixpath.join(root, source.path) + suffix)
        self._open_main_guards()
        self.definitions: dict[str, list[tuple[Progress, Statement]]] = {}
        for statement in self.statements:
            for name in statement.binds & FUNCTIONS.keys():
                if (progress := _progress(statement.node, name)) is not None:
                    self.definitions.setdefault(name, []).append((progress, statement))

    def _add(self, cell: Cell, filename: str) -> None:
        self.cells[filename] = cell
        try:
            nodes = parse(cell.text)
        except (SyntaxError, MemoryError) as error:
            problem = (
                syntax_problem(self.path, cell, error)
                if isinstance(error, SyntaxError)
                else message(TOO_BIG, where=location(self.path, cell.number, 1))
            )
            self.syntax_errors.append(problem)
            self.broken |= {name: problem for name in _DEF.findall(cell.text) if name in FUNCTIONS}
            nodes = imports_in(cell.text)
        self.statements += [Statement(node, self.path, cell, filename) for node in nodes]

    def _open_main_guards(self) -> None:
        """Of `if __name__ == "__main__"`, keep what sets a name that nothing else does."""
        guards = {s for s in self.statements if _is_main_guard(s.node)}
        if not guards:
            return
        bound = {name for s in self.statements if s not in guards for name in s.binds}
        opened = []
        for outer in self.statements:
            if outer in guards and isinstance(outer.node, ast.If):
                inner = (
                    Statement(n, self.path, outer.cell, outer.filename) for n in outer.node.body
                )
                opened += [s for s in inner if s.is_plain and s.binds - bound]
            else:
                opened.append(outer)
        self.statements = opened

    def preference(self, module: str) -> tuple[bool, bool, int, int]:
        """The rule for choosing between files: the greatest wins."""
        named = self.module == module and not self.is_notebook
        return named, not self.is_notebook, -self.path.count("/"), self.copy_number


def find_module(name: str, importer: File, files: list[File]) -> File | None:
    """The file that `import name` means, even if it was renamed on its way here."""
    candidates = [
        file
        for file in files
        if not file.is_notebook and (file.stem == name or file.module == name.lower())
    ]
    if not candidates and name in MODULES:
        wanted = {function.name for function in FUNCTIONS.values() if function.module == name}
        candidates = [file for file in files if wanted & file.definitions.keys()]

    def rank(file: File) -> tuple[object, ...]:
        written = any(p > Progress.STUB for found in file.definitions.values() for p, _ in found)
        return written, file.folder == importer.folder, file.preference(name)

    return max(candidates, key=rank, default=None)


def syntax_problem(path: str, cell: Cell, error: SyntaxError) -> Message:
    line = error.lineno or 1
    lines = cell.text.split("\n")
    code = lines[min(line, len(lines)) - 1].strip()[:200]
    key = "load.full_width" if _FULL_WIDTH.search(error.msg) else "load.syntax"
    if sys.version_info < (3, 12) and ("f-string" in error.msg or _PYTHON_3_12.match(code)):
        key = NEWER_SYNTAX
    return message(key, where=location(path, cell.number, line), cause=error.msg[:200], code=code)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _progress(node: ast.stmt, name: str) -> Progress | None:
    """None when the statement only imports the function from wherever it is defined."""
    if not isinstance(node, ast.FunctionDef):
        parts = list(ast.walk(node))
        if any(isinstance(part, ast.FunctionDef) and part.name == name for part in parts):
            return Progress.FINISHED
        renamed = any(
            alias.asname == name != alias.name
            for part in parts
            if isinstance(part, IMPORTS)
            for alias in part.names
        )
        stored = any(
            isinstance(part, ast.Name) and part.id == name and isinstance(part.ctx, ast.Store)
            for part in parts
        )
        return Progress.ASSIGNED if renamed or stored else None
    body = [statement for statement in node.body if not is_filler(statement)]
    for index, statement in enumerate(body):
        if isinstance(statement, ast.Return):
            break
        if isinstance(statement, ast.Raise) and "NotImplementedError" in ast.unparse(statement):
            return Progress.STUB if index == 0 and len(body) == 1 else Progress.STARTED
    return Progress.FINISHED if body else Progress.STUB


def is_filler(node: ast.stmt) -> bool:
    """A docstring, `pass` or `...`."""
    is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_constant or isinstance(node, ast.Pass)
