"""Which top-level statements the nine functions depend on. Demos and unused imports never run.

Keeping too much is safe, since a statement that raises or hangs is dropped when it is loaded.
"""

import ast
from collections.abc import Iterable

from mctd.student.contract import FUNCTIONS
from mctd.student.worker.files import File, find_module
from mctd.student.worker.statements import (
    ALLOWED_IMPORTS,
    DEFINITIONS,
    IMPORTS,
    Statement,
    imported_packages,
)


def needed_statements(
    providers: Iterable[File], files: list[File], superseded: set[Statement]
) -> dict[File, list[Statement]]:
    """For each file that has to be loaded, what to run of it, in order."""
    active = dict.fromkeys(providers)
    names = {"*", *FUNCTIONS}
    kept: set[Statement] = set()
    while True:
        statements = [s for file in active for s in file.statements if s not in superseded]
        rest = [s for s in statements if s not in kept]
        libraries = {name for s in statements if _imports_a_library(s) for name in s.binds}
        # `np.allclose = ...` sets an attribute of a name that is needed, but is no definition.
        found = [
            s
            for s in rest
            if s.binds & (names if _defines(s) else names - libraries)
            or (s.binds & names and isinstance(s.node, (ast.Try, ast.If)))
        ]
        found = found or _set_up_code(rest, kept, names)
        if not found:
            return {file: [s for s in file.statements if s in kept] for file in active}
        kept.update(found)
        for statement in found:
            names |= statement.mentions
        for file in list(active):
            mentioned = (s.mentions for s in found if s.path == file.path and s.may_import)
            modules = {part for each in mentioned for name in each for part in name.split(".")}
            for name in sorted(_file_names(files) & modules - ALLOWED_IMPORTS):
                if imported := find_module(name, file, files):
                    active.setdefault(imported)


def _file_names(files: list[File]) -> set[str]:
    modules = {function.module for function in FUNCTIONS.values()}
    return modules | {name for file in files for name in (file.stem, file.module)}


def _defines(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Assign):
        return not any(isinstance(t, (ast.Attribute, ast.Subscript)) for t in node.targets)
    return isinstance(node, DEFINITIONS + IMPORTS)


def _imports_a_library(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, IMPORTS) and imported_packages(node) <= ALLOWED_IMPORTS


def _set_up_code(rest: list[Statement], kept: set[Statement], names: set[str]) -> list[Statement]:
    """Statements that bind nothing needed, yet may fill a needed table or set a needed global."""
    runs = [s for s in rest if not _is_inert(s.node)]
    if not runs:
        return []
    helpers = {
        s.node.name: s
        for s in (*rest, *kept)
        if isinstance(s.node, DEFINITIONS) and s.node.name not in FUNCTIONS
    }
    changeable = {name for s in kept if _makes_an_object(s.node) for name in s.binds}
    for helper in helpers.values():
        declared = (node for node in ast.walk(helper.node) if isinstance(node, ast.Global))
        changeable.update(name for node in declared for name in node.names)
    changeable = (changeable & names) - FUNCTIONS.keys()
    # A helper that reaches something changeable is itself a way to change it.
    while more := {
        n for n, s in helpers.items() if n not in changeable and s.mentions & changeable
    }:
        changeable |= more
    return [s for s in runs if s.mentions & changeable or _registers_with(s.node, names)]


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        return not node.decorator_list
    return isinstance(node, IMPORTS) or isinstance(getattr(node, "value", None), ast.Constant)


def _makes_an_object(node: ast.stmt) -> bool:
    if isinstance(node, (ast.Assign, ast.AnnAssign)):
        return not isinstance(node.value, ast.Constant)
    return isinstance(node, ast.ClassDef)


def _registers_with(node: ast.stmt, names: set[str]) -> bool:
    """`@helper.register`, where `helper` is needed."""
    decorators = getattr(node, "decorator_list", [])
    return any(
        isinstance(part, ast.Attribute)
        and part.attr == "register"
        and getattr(part.value, "id", None) in names
        for decorator in decorators
        for part in ast.walk(decorator)
    )
