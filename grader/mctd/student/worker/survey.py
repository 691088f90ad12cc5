"""A submission is a bag of definitions: pick one for each function, without running anything."""

import ast
import difflib
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from mctd.student.calls import Place
from mctd.student.contract import FUNCTIONS
from mctd.student.message import Message, location, message
from mctd.student.submission.sources import Source
from mctd.student.worker.files import (
    NEWER_SYNTAX,
    TOO_BIG,
    File,
    Progress,
    is_filler,
    syntax_problem,
)
from mctd.student.worker.parsing import ALLOWED_IMPORTS, IMPORTS, imported_packages
from mctd.student.worker.protocol import Survey
from mctd.student.worker.slicing import needed_statements
from mctd.student.worker.statements import DEFINITIONS, Statement

Definition = tuple[Progress, File, Statement]


class Plan:
    """Which file provides each function, and which statements have to run for it."""

    def __init__(self, sources: tuple[Source, ...], root: str = "") -> None:
        self.files = [File(source, root) for source in sources]
        self.providers: dict[str, File] = {}
        self._states: dict[str, Literal["written", "todo", "missing"]] = {}
        self._places: dict[str, Place] = {}
        self._problems: dict[str, Message] = {}
        self._flags: list[Message] = []
        self._superseded: set[Statement] = set()
        self._shown_files: set[str] = set()
        for name in FUNCTIONS:
            self._choose(name)
        self.needed = needed_statements(self.providers.values(), self.files, self._superseded)

    @cached_property
    def called(self) -> set[str]:
        """The names that the student's functions use as functions."""
        kept = (s.node for statements in self.needed.values() for s in statements)
        bodies = (node for node in kept if isinstance(node, DEFINITIONS))
        calls = [part for node in bodies for part in ast.walk(node) if isinstance(part, ast.Call)]
        passed = (
            keyword.value
            for call in calls
            for keyword in call.keywords
            if keyword.arg in ("key", "dtype")
        )
        used = (*(call.func for call in calls), *passed)
        return {*FUNCTIONS, *(node.id for node in used if isinstance(node, ast.Name))}

    def survey(self) -> Survey:
        notes = [note for file in self.needed for note in self._notes(file)]
        notes = [note for note in notes if note not in self._problems.values()]
        # The code may well be right, so its 0 needs a human.
        doubtful = [p for p in self._problems.values() if p.key in (TOO_BIG, NEWER_SYNTAX)]
        files = sorted(self._shown_files.union(file.path for file in self.needed))
        flags = self._flags + doubtful[:1]
        hint = any(s.has_round_number for statements in self.needed.values() for s in statements)
        return Survey(self._states, self._places, self._problems, files, notes, flags, hint)

    def _choose(self, name: str) -> None:
        module = FUNCTIONS[name].module
        found: list[Definition] = [
            (progress, file, statement)
            for file in self.files
            for progress, statement in file.definitions.get(name, [])
        ]
        # The sort is stable, so within a file the last definition wins.
        found.sort(key=lambda each: (each[0], each[1].preference(module)))
        if not found or found[-1][0] == Progress.STUB:
            self._superseded.update(statement for _, _, statement in found)
            self._explain_absence(name, found[-1] if found else None)
            return
        progress, file, statement = found[-1]
        self._superseded.update(s for p, _, s in found if p < progress and p != Progress.ASSIGNED)
        self._places[name] = replace(statement.place, function=name)
        self._shown_files.add(file.path)
        if isinstance(statement.code, SyntaxError):
            self._states[name] = "missing"
            self._problems[name] = syntax_problem(file.path, statement.cell, statement.code)
            return
        self._states[name] = "written"
        self.providers[name] = file
        rivals = [s for p, _, s in found[:-1] if p == Progress.FINISHED]
        if others := [_where(s) for s in rivals if _essence(s) != _essence(statement)]:
            used, ignored = _where(statement), ", ".join(others[:5])
            self._flags.append(message("load.versions", function=name, used=used, ignored=ignored))
        for other in self.files:
            rank, used_rank = other.preference(module), file.preference(module)
            if name in other.broken and other is not file and rank > used_rank:
                used = _where(statement)
                self._flags.append(
                    message("load.versions", function=name, used=used, ignored=other.path)
                )

    def _explain_absence(self, name: str, stub: Definition | None) -> None:
        module = FUNCTIONS[name].module
        self._states[name] = "missing"
        if broken := [file for file in self.files if name in file.broken]:
            file = max(broken, key=lambda each: each.preference(module))
            self._problems[name] = file.broken[name]
            self._shown_files.add(file.path)
        elif stub is not None:
            self._states[name] = "todo"
            self._places[name] = replace(stub[2].place, function=name)
            self._shown_files.add(stub[1].path)
        else:
            self._problems[name] = self._near_miss(name)

    def _near_miss(self, name: str) -> Message:
        """A function of almost that name, or of that name but indented under something else."""
        statements = [statement for file in self.files for statement in file.statements]
        functions = {
            s.node.name.lower(): (s.node.name, s)
            for s in statements
            if isinstance(s.node, ast.FunctionDef) and s.node.name not in FUNCTIONS
        }
        cells = {c.number for file in self.files for c in file.cells.values() if name in c.text}
        for statement in statements:
            for node in ast.walk(statement.node) if statement.cell.number in cells else ():
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    self._shown_files.add(statement.path)
                    where = location(statement.path, statement.cell.number, node.lineno)
                    return message("load.nested", function=name, where=where)
        for close in difflib.get_close_matches(name, functions, n=1, cutoff=0.8):
            found, statement = functions[close]
            self._shown_files.add(statement.path)
            return message("load.misspelt", function=name, found=found, where=_where(statement))
        return message("load.missing", function=name, file=f"{FUNCTIONS[name].module}.py")

    def _notes(self, file: File) -> list[Message]:
        notes = file.syntax_errors[:3]
        kept = set(self.needed[file])
        own_modules = {name for other in self.files for name in (other.stem, other.module)}
        own_modules |= {"", "exercises", "mctd", *(f.module for f in FUNCTIONS.values())}
        idle = []
        for statement in file.statements:
            node = statement.node
            if statement in kept or is_filler(node) or isinstance(node, DEFINITIONS):
                continue
            if isinstance(node, IMPORTS):
                for package in sorted(imported_packages(node) - ALLOWED_IMPORTS - own_modules):
                    where = _where(statement)
                    notes.append(message("load.unused_import", package=package, where=where))
            # A notebook is meant to be full of experiments, and an assignment is rarely a demo.
            elif not file.is_notebook and _does_something(node):
                idle.append(str(node.lineno))
        if idle:
            lines = ", ".join(idle[:8]) + ("…" if len(idle) > 8 else "")
            notes.append(message("load.not_run", where=location(file.path, None, lines)))
        return notes[:8]


def _does_something(node: ast.stmt) -> bool:
    return any(
        isinstance(part, (ast.Call, ast.While, ast.For, ast.Raise)) for part in ast.walk(node)
    )


def _where(statement: Statement) -> str:
    return location(statement.path, statement.cell.number, statement.node.lineno)


def _essence(statement: Statement) -> list[str]:
    """What tells two versions apart: not their comments, layout or docstrings."""
    node = statement.node
    if not isinstance(node, ast.FunctionDef):
        return [ast.dump(node)]
    parts = [node.args, *node.decorator_list, *(s for s in node.body if not is_filler(s))]
    return [ast.dump(part) for part in parts]
