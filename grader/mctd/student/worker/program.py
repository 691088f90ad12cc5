"""Run a plan's statements, to get the student's functions."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterable
from types import FrameType, ModuleType
from typing import Any

from mctd.student.calls import Place
from mctd.student.contract import FUNCTIONS, MODULES
from mctd.student.worker import numpy_names
from mctd.student.worker.files import File, find_module
from mctd.student.worker.parsing import ALLOWED_IMPORTS
from mctd.student.worker.statements import Statement
from mctd.student.worker.survey import Plan

Function = Callable[..., Any]
# Makes the replacement for a named function, given the student's own if there is one.
StandIn = Callable[[str, Function | None], Function]


class Program:
    """One loading of a submission. A new one shares no state with an old one."""

    def __init__(
        self,
        plan: Plan,
        stand_ins: dict[str, StandIn] | None = None,
        skips: Callable[[Statement], bool] = lambda statement: False,
        announce: Callable[[Place], None] = lambda place: None,
        print_: Function = print,
    ) -> None:
        """`announce` hears of each statement that might not come back, before it runs."""
        numpy_names.restore()
        self._plan = plan
        self._stand_ins = stand_ins or {}
        self._skips = skips
        self._announce = announce
        self._print = print_
        self._modules: dict[File, ModuleType] = {}
        self.errors: list[BaseException] = []
        self.functions = {name: make(name, None) for name, make in self._stand_ins.items()}
        # A function from another file is found when it is called, so the order of loading is free.
        self._forwarders = {name: self._forwarder(name) for name in FUNCTIONS}
        for file in plan.needed:
            self._offer_to_importlib(file)
        for file in plan.providers.values():
            self._module(file)

    def function(self, name: str) -> Function:
        return self.functions.get(name) or self._forwarders[name]

    def _forwarder(self, name: str) -> Function:
        def forward(*args: Any, **kwargs: Any) -> Any:
            if name in self.functions:
                return self.functions[name](*args, **kwargs)
            if name in self._plan.providers:
                raise NameError(f"name {name!r} is not defined")
            raise NotImplementedError(name)

        return forward

    def _module(self, file: File) -> ModuleType:
        if file not in self._modules:
            module = self._modules[file] = self._blank_module(f"submission[{file.path}]")
            module.__file__ = file.path
            importer = self._importer(file)
            own = {"__import__": importer, "print": self._print}
            vars(module)["__builtins__"] = vars(builtins) | own
            sys.modules[module.__name__] = module  # Dataclasses look their module up.
            for statement in self._plan.needed.get(file, ()):
                if not self._skips(statement):
                    self._run(statement, file, vars(module))
        return self._modules[file]

    def _offer_to_importlib(self, file: File) -> None:
        provided = (FUNCTIONS[name].module for name, f in self._plan.providers.items() if f is file)
        for name in {file.module, *provided} - ALLOWED_IMPORTS - {"mctd"}:
            if getattr(sys.modules.get(name), "__spec__", None) is None:  # Not a real package.
                sys.modules[name] = _lazy_module(
                    name, lambda part: getattr(self._module(file), part)
                )

    def _blank_module(self, name: str) -> ModuleType:
        module = ModuleType(name)
        vars(module).update(self._forwarders)
        return module

    def _run(self, statement: Statement, file: File, namespace: dict[str, Any]) -> None:
        if isinstance(statement.code, SyntaxError):
            return
        if not isinstance(statement.node, (ast.FunctionDef, ast.Import, ast.ImportFrom)):
            self._announce(statement.place)
        built_in = namespace["__builtins__"]
        before = {name: namespace.get(name, built_in.get(name)) for name in statement.binds}
        try:
            exec(statement.code, namespace)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.errors.append(error)
        for name, old in before.items():
            value: Any = namespace.get(name)
            if self._is_clobbered(name, old, value):
                namespace[name] = old
            elif name in FUNCTIONS and value is not self._forwarders[name] and value is not old:
                if name in self._stand_ins:
                    value = namespace[name] = self._stand_ins[name](name, value)
                if self._defines(statement, file, name):
                    self.functions[name] = value

    def _is_clobbered(self, name: str, old: object, new: object) -> bool:
        """`max = V.max()` or `td_error = 0.5` in a demo must not take a function away."""
        if isinstance(old, ModuleType):
            return not (isinstance(new, ModuleType) or callable(new))
        return callable(old) and not callable(new) and name in self._plan.called

    def _defines(self, statement: Statement, file: File, name: str) -> bool:
        definitions = file.definitions.get(name, ())
        is_provider = self._plan.providers.get(name) is file
        return is_provider and any(statement is each for _, each in definitions)

    def _own_module(self, name: str, importer: File) -> ModuleType:
        files = self._plan.files
        if found := find_module(name, importer, files):
            return self._module(found)
        if name in MODULES:
            return self._blank_module(name)
        if name and name != "exercises" and not any(name in f.folder.split("/") for f in files):
            reason = "only the standard library, NumPy and your own files can be imported"
            raise ModuleNotFoundError(f"No module named {name!r}: {reason}", name=name)
        return _lazy_module(name, lambda part: self._own_module(part, importer))

    def _importer(self, file: File) -> Function:
        """Imports reach the standard library, NumPy and the student's own files, in that order."""

        def import_(
            name: str,
            globals: Any = None,
            locals: Any = None,
            fromlist: Iterable[str] | None = (),
            level: int = 0,
        ) -> ModuleType:
            parts = name.split(".")
            if level == 0 and parts[0] in ALLOWED_IMPORTS:
                return __import__(name, None, None, list(fromlist or ()))
            modules = [self._own_module(part, file) for part in parts]
            return modules[-1] if fromlist else modules[0]

        return import_


def _lazy_module(name: str, look_up: Callable[[str], object]) -> ModuleType:
    def attribute(part: str) -> object:
        if part.startswith("__"):
            raise AttributeError(part)
        return look_up(part)

    module = ModuleType(name)
    vars(module)["__getattr__"] = attribute
    return module


def places(plan: Plan, frames: Iterable[tuple[FrameType, int | None]]) -> list[Place]:
    """The student's own lines among `frames`, outermost first, without a recursion's repeats."""
    cells = {name: (file, cell) for file in plan.files for name, cell in file.cells.items()}
    lines = dict.fromkeys(
        (frame.f_code.co_filename, line or 1, frame.f_code.co_name)
        for frame, line in frames
        if frame.f_code.co_filename in cells
    )
    found = []
    for filename, line, function in list(lines)[-8:]:
        file, cell = cells[filename]
        code = "".join(cell.text.split("\n")[line - 1 : line]).strip()[:200]
        found.append(Place(file.path, line, cell.number, function[:80], code))
    return found
