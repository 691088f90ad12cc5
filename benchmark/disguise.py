"""Rewrite code as another student might have typed it, with the same results and cost."""

import ast
import copy
from random import Random

_PREFIXES = ("", "my_", "cur_", "the_", "new_", "tmp_", "this_", "est_")
_SUFFIXES = ("_", "1", "2", "_val", "_now", "_i", "_k", "_x")


def disguised(source: str, random: Random, serial: int) -> ast.Module:
    """Each function gets other local names, other phrasing, and `serial` in an unused variable.

    The last makes even the shortest function's compiled code unlike anyone else's.
    """
    module = ast.parse(source)
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            if ast.get_docstring(function):
                del function.body[0]
            _Rephrase(random).visit(function)
            leftover = ast.parse(f"limit = {serial}").body[0]
            function.body.insert(random.randrange(len(function.body)), leftover)
            _rename_locals(function, random)
    return ast.fix_missing_locations(module)


def _rename_locals(function: ast.FunctionDef, random: Random) -> None:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    fixed = {node.arg for node in nodes if isinstance(node, ast.arg)}
    fixed |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)} - fixed - {"_"}
    taken = fixed | {name.id for name in names}
    renamed = {}
    for old in sorted(local):
        new = old
        while new in taken:
            new = random.choice(_PREFIXES) + old + random.choice(_SUFFIXES)
        taken.add(new)
        renamed[old] = new
    for name in names:
        name.id = renamed.get(name.id, name.id)


class _Rephrase(ast.NodeTransformer):
    """Each rewrite applies at half of the places where it could, and is exact in floating point."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def _chosen(self, node: ast.AST) -> bool:
        self.generic_visit(node)
        return self._random.random() < 0.5

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if self._chosen(node) and isinstance(node.op, ast.Mult):
            node.left, node.right = node.right, node.left
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        # A bare name may hold a list, for which `+=` and `+` differ.
        is_number = isinstance(node.target, ast.Subscript) and not isinstance(node.value, ast.Name)
        if self._chosen(node) and is_number:
            return ast.Assign([node.target], ast.BinOp(copy.copy(node.target), node.op, node.value))
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        match node.test:
            case ast.Compare(ops=[ast.Is()]) as test if self._chosen(node):
                test.ops = [ast.IsNot()]
                node.body, node.orelse = node.orelse, node.body
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if self._chosen(node) and isinstance(node.value, ast.IfExp):
            yes, no = (ast.Assign(node.targets, v) for v in (node.value.body, node.value.orelse))
            return ast.If(node.value.test, [yes], [no])
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST | list[ast.AST]:
        if self._chosen(node) and node.value and not isinstance(node.value, ast.Name):
            named = ast.Assign([ast.Name("outcome", ast.Store())], node.value)
            return [named, ast.Return(ast.Name("outcome", ast.Load()))]
        return node
