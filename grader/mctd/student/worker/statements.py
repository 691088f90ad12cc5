"""Source text as top-level statements, each of which can be run, or left out, by itself."""

import __future__

import ast
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property
from types import CodeType

from mctd.student.calls import Place
from mctd.student.submission.sources import Cell

ALLOWED_IMPORTS = sys.stdlib_module_names | {"numpy"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_CELL_MAGIC = re.compile(r"\A\s*%%(\w+)")
_PYTHON_CELL_MAGICS = {"capture", "debug", "file", "prun", "time", "timeit", "writefile"}
_TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
# `%pip ...`, `!ls`, `files = !ls`, `?np.zeros` and `np.zeros?`, but not `% n` or `!= 0`.
_IPYTHON_LINE = re.compile(
    r"^([ \t]*)(?:(?:\w+[ \t]*=[ \t]*)?(?:%{1,2}[A-Za-z]|!(?!=)).*|\?[\w.?]+|[\w.]+\?+|pip3? .*)$",
    re.MULTILINE,
)
_INDENTED_IMPORT = re.compile(r"^[ \t]+(?:import|from) ", re.MULTILINE)
_LOOKS_UP_BY_STRING = {"eval", "exec", "getattr", "globals", "import_module", "vars"}


class Statement:
    def __init__(self, node: ast.stmt, path: str, cell: Cell, filename: str) -> None:
        self.node = node
        self.path = path
        self.cell = cell
        self.filename = filename

    @property
    def place(self) -> Place:
        return Place(self.path, self.node.lineno, self.cell.number)

    def holds(self, place: Place) -> bool:
        first = min(node.lineno for node in [self.node, *getattr(self.node, "decorator_list", [])])
        same_cell = (place.path, place.cell) == (self.path, self.cell.number)
        return same_cell and first <= place.line <= (self.node.end_lineno or first)

    @cached_property
    def code(self) -> CodeType | SyntaxError:
        """Some faults, such as a `return` outside a function, show only at this stage."""
        module = ast.Module([self.node], [])
        # Annotations are not evaluated, so a type that was never imported costs nothing.
        flags = __future__.annotations.compiler_flag
        try:
            code: CodeType = compile(module, self.filename, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            return error
        return code

    @cached_property
    def may_import(self) -> bool:
        lines = self.cell.text.split("\n")[self.node.lineno - 1 : self.node.end_lineno]
        return any("import" in line for line in lines)

    @cached_property
    def binds(self) -> set[str]:
        """The global names that it sets, or sets an item or attribute of."""
        return set(_bound_names(self.node))

    @cached_property
    def mentions(self) -> set[str]:
        """Every global name that it may use, at once or when called, and a few attribute names."""
        names: set[str] = set()
        pending = [self.code]
        while pending:
            code = pending.pop()
            if isinstance(code, CodeType):
                names.update(code.co_names)
                pending += [const for const in code.co_consts if isinstance(const, CodeType)]
                if _LOOKS_UP_BY_STRING.intersection(code.co_names):
                    strings = (const for const in code.co_consts if isinstance(const, str))
                    names.update(re.findall(r"\w+", " ".join(strings)))
        return names


def parse(path: str, cell: Cell, filename: str) -> list[Statement]:
    """Raises `SyntaxError`. IPython's own syntax is left out, with line numbers kept."""
    magic = _CELL_MAGIC.match(cell.text)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return []
    try:
        tree = _tree(cell.text)
    except SyntaxError:
        python = _IPYTHON_LINE.sub(r"\1pass", _TIMED_LINE.sub(r"\1", textwrap.dedent(cell.text)))
        tree = _tree(python)
    if _INDENTED_IMPORT.search(cell.text):
        _drop_unused_imports_in_functions(tree)
    return [Statement(node, path, cell, filename) for node in tree.body]


def imported_packages(node: ast.Import | ast.ImportFrom) -> set[str]:
    names = (
        [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
    )
    return {name.partition(".")[0] for name in names}


def _tree(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (ValueError, RecursionError) as error:  # A null byte, or endless nesting.
        raise SyntaxError(str(error) or "the code is nested too deeply") from error


def _drop_unused_imports_in_functions(tree: ast.Module) -> None:
    nodes = list(ast.walk(tree))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    for function in nodes:
        if isinstance(function, ast.FunctionDef):
            for index, node in enumerate(function.body):
                if isinstance(node, IMPORTS) and used.isdisjoint(_bound_names(node)):
                    function.body[index] = ast.copy_location(ast.Pass(), node)


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, IMPORTS):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
    elif isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
        if isinstance(node.ctx, ast.Store):
            root: ast.expr = node
            while isinstance(root, (ast.Attribute, ast.Subscript)):
                root = root.value
            if isinstance(root, ast.Name):
                yield root.id
    elif isinstance(node, (ast.Tuple, ast.List, ast.Starred, ast.NamedExpr)) or not isinstance(
        node, ast.expr
    ):
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child)
