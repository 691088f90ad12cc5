"""A cell's text as Python's syntax tree, less IPython's own syntax and imports that nothing uses.

Line numbers are kept throughout.
"""

import ast
import re
import sys
import textwrap
from contextlib import suppress

ALLOWED_IMPORTS = sys.stdlib_module_names | {"numpy"}
IMPORTS = (ast.Import, ast.ImportFrom)

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PYTHON_CELL_MAGICS = {"capture", "debug", "file", "prun", "time", "timeit", "writefile"}
_TIMED_LINE = re.compile(r"(\s*)%time\s+")
# `%pip ...`, `!ls`, `files = !ls`, `?np.zeros`, `np.zeros?` and `pip install ...`.
_IPYTHON_LINE = re.compile(
    r"(\s*)(?:(?:\w+\s*=\s*)?(?:%+ ?[A-Za-z]|!(?!=)).*|\?[\w.?]+|[\w.]+\?+\s*|(?:pip3?|conda) .*)"
)
_MAX_IPYTHON_LINES = 100
_IMPORT_LINE = re.compile(r"^(?:import|from) .*", re.MULTILINE)
_INDENTED_IMPORT = re.compile(r"^[ \t]+(?:import|from) ", re.MULTILINE)


def parse(text: str) -> list[ast.stmt]:
    """Raises `SyntaxError`."""
    magic = _CELL_MAGIC.match(text)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return []
    tree = _without_ipython(text)
    if _INDENTED_IMPORT.search(text):
        _loosen_imports(tree, used=None)
    return _one_package_each(tree.body)


def imports_in(text: str) -> list[ast.stmt]:
    """What can be saved of a cell that does not parse, for the other cells' sake."""
    found: list[ast.stmt] = []
    for match in list(_IMPORT_LINE.finditer(text))[:_MAX_IPYTHON_LINES]:
        with suppress(SyntaxError):
            tree = ast.increment_lineno(_tree(match[0]), text.count("\n", 0, match.start()))
            found += [node for node in tree.body if isinstance(node, IMPORTS)]
    return _one_package_each(found)


def imported_packages(node: ast.Import | ast.ImportFrom) -> set[str]:
    if isinstance(node, ast.ImportFrom):
        return {(node.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in node.names}


def imported_names(node: ast.Import | ast.ImportFrom) -> list[str]:
    return [(alias.asname or alias.name).partition(".")[0] for alias in node.names]


def imports_a_library(node: ast.stmt) -> bool:
    return isinstance(node, IMPORTS) and imported_packages(node) <= ALLOWED_IMPORTS


def _without_ipython(text: str) -> ast.Module:
    """Only a line that Python rejects is taken for IPython's, since `% n` may continue a sum."""
    try:
        return _tree(text)
    except SyntaxError:
        lines = textwrap.dedent(text).split("\n")
    for _ in range(_MAX_IPYTHON_LINES):
        try:
            return _tree("\n".join(lines))
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            while at and lines[at - 1].endswith("\\"):
                at -= 1
            if timed := _TIMED_LINE.match(lines[at]):
                lines[at] = timed[1] + lines[at][timed.end() :]
            elif magic := _IPYTHON_LINE.fullmatch(lines[at]):
                end = next((i for i in range(at, len(lines)) if not lines[i].endswith("\\")), at)
                lines[at : end + 1] = [f"{magic[1]}pass", *[""] * (end - at)]
            else:
                raise
    return _tree("\n".join(lines))


def _tree(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (ValueError, RecursionError) as error:  # A null byte, or endless nesting.
        raise SyntaxError(str(error)) from error


def _one_package_each(body: list[ast.stmt]) -> list[ast.stmt]:
    """`import pandas, numpy` as two statements, so that the first cannot take the second along."""
    split: list[ast.stmt] = []
    for node in body:
        if isinstance(node, ast.Import):
            split += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        else:
            split.append(node)
    return split


def _loosen_imports(node: ast.AST, used: set[str] | None) -> None:
    """`used` holds the names in the enclosing function, where an unused import may be dropped."""
    if isinstance(node, ast.FunctionDef):
        used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        declared = (part for part in ast.walk(node) if isinstance(part, ast.Global))
        used.update(name for part in declared for name in part.names)
    for field in ("body", "orelse", "finalbody", "handlers"):
        body = _one_package_each(getattr(node, field, []))
        if isinstance(node, ast.Try) and field == "body":
            # Whether these fail matters to the handler, but must not cost the student NumPy.
            run = next((i for i, each in enumerate(body) if not isinstance(each, IMPORTS)), None)
            body[:run] = sorted(body[:run], key=imports_a_library, reverse=True)
        elif used is not None:
            body = [
                ast.copy_location(ast.Pass(), each)
                if isinstance(each, IMPORTS) and used.isdisjoint(imported_names(each))
                else each
                for each in body
            ]
        if body:
            setattr(node, field, body)
        for each in body:
            _loosen_imports(each, used)
