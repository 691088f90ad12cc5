"""Which top-level statements the nine functions depend on. Demos and unused imports never run.

Keeping too much is safe, since a statement that raises or hangs is dropped when it is loaded.
"""

import ast
from collections.abc import Iterable

from mctd.student.contract import FUNCTIONS, MODULES
from mctd.student.worker.files import File, find_module
from mctd.student.worker.parsing import ALLOWED_IMPORTS, IMPORTS, imports_a_library
from mctd.student.worker.statements import DEFINITIONS, Statement


def needed_statements(
    providers: Iterable[File], files: list[File], superseded: set[Statement]
) -> dict[File, list[Statement]]:
    """For each file that has to be loaded, what to run of it, in order."""
    modules = {*MODULES, *(name for file in files for name in (file.stem, file.module))}
    active: dict[File, list[Statement]] = {}
    file_at = {file.path: file for file in files}
    names = {"*", *FUNCTIONS}
    kept: set[Statement] = set()
    pending: list[Statement] = []
    unneeded: dict[str, list[Statement]] = {}  # By the names that they bind.

    def activate(file: File) -> None:
        active[file] = [s for s in file.statements if s not in superseded]
        libraries = {name for s in active[file] if imports_a_library(s.node) for name in s.binds}
        for statement in active[file]:
            # `np.allclose = ...` sets an attribute of a name that is needed, but defines nothing.
            for name in statement.binds - (libraries if _only_alters(statement.node) else set()):
                (pending if name in names else unneeded.setdefault(name, [])).append(statement)

    for file in dict.fromkeys(providers):
        activate(file)
    while pending:
        statement = pending.pop()
        if statement not in kept:
            kept.add(statement)
            for name in statement.mentions - names:
                names.add(name)
                pending += unneeded.pop(name, [])
            parts = {part for name in statement.mentions for part in name.split(".")}
            for name in sorted(parts & modules - ALLOWED_IMPORTS) if statement.may_import else ():
                imported = find_module(name, file_at[statement.path], files)
                if imported and imported not in active:
                    activate(imported)
        if not pending:
            rest = [s for statements in active.values() for s in statements if s not in kept]
            pending += _set_up_code(rest, kept, names)
    return {file: [s for s in statements if s in kept] for file, statements in active.items()}


def _only_alters(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return any(isinstance(target, (ast.Attribute, ast.Subscript)) for target in node.targets)
    return not isinstance(node, (*DEFINITIONS, *IMPORTS, ast.Try, ast.If))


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
    if not changeable:
        return [s for s in runs if _registers_with(s.node, names)]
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
