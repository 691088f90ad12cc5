"""A top-level statement, which can be run, or left out, by itself."""

import __future__

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType

from mctd.student.calls import Place
from mctd.student.submission.sources import Cell
from mctd.student.worker.parsing import IMPORTS, imported_names

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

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

    @property
    def may_import(self) -> bool:
        lines = _lines(self.cell.text)[self.node.lineno - 1 : self.node.end_lineno]
        return any("import" in line for line in lines)

    @property
    def is_plain(self) -> bool:
        """Whether it only defines, imports or sets a constant."""
        is_constant = isinstance(getattr(self.node, "value", None), ast.Constant)
        return is_constant or isinstance(self.node, DEFINITIONS + IMPORTS)

    @cached_property
    def binds(self) -> set[str]:
        """The global names that it sets, or sets an item or attribute of."""
        return set(_bound_names(self.node))

    @cached_property
    def mentions(self) -> set[str]:
        """Every global name that it may use, at once or when called, and a few attribute names."""
        names: set[str] = set()
        for code in self._all_code:
            names.update(code.co_names)
            if _LOOKS_UP_BY_STRING.intersection(code.co_names):
                strings = (const for const in code.co_consts if isinstance(const, str))
                names.update(re.findall(r"\w+", " ".join(strings)))
        return names

    @property
    def has_round_number(self) -> bool:
        """Such as 10_000, which may be a limit of the student's own on the number of sweeps."""
        constants = (const for code in self._all_code for const in code.co_consts)
        numbers = (const for const in constants if isinstance(const, (int, float)))
        return any(1_000 < number < 1_000_000 and number % 1_000 == 0 for number in numbers)

    @cached_property
    def _all_code(self) -> list[CodeType]:
        found = [self.code] if isinstance(self.code, CodeType) else []
        for code in found:  # It grows as nested functions are found.
            found += [const for const in code.co_consts if isinstance(const, CodeType)]
        return found


@lru_cache(maxsize=256)
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _bound_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, IMPORTS):
        yield from imported_names(node)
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
