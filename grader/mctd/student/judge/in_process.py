"""Run student code right here, with no limits, so that debuggers and editors can follow it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mctd.student.calls import Call, Outcome, Table
from mctd.student.judge import recorded_answers
from mctd.student.submission.sources import Source
from mctd.student.worker.invocation import Invoker, apply, live_arguments
from mctd.student.worker.program import Program
from mctd.student.worker.recursion import allow_deep_recursion
from mctd.student.worker.serve import loaded
from mctd.student.worker.stand_ins import stand_in
from mctd.student.worker.survey import Plan


class InProcess:
    """The same `Runner` as a `Session`."""

    def __init__(self, sources: tuple[Source, ...], root: Path) -> None:
        allow_deep_recursion()
        self._plan = Plan(sources, root.as_posix())
        self._invoker = Invoker(self._plan)
        self.survey = self._plan.survey()
        self.was_stumped = False
        self.load()

    def load(self, stand_ins: tuple[str, ...] = (), as_lists: bool = False) -> None:
        self._stand_ins = dict.fromkeys(stand_ins, stand_in(self._answer, as_lists))
        self.asked: set[str] = set()
        self.reload()

    def reload(self) -> None:
        self._program = Program(self._plan, self._stand_ins)
        self.defaults = loaded(self._plan, self._program).defaults

    def run(self, calls: Sequence[Call], efforts: Sequence[float]) -> list[Outcome]:
        with np.errstate(all="ignore"):
            return [
                self._invoker.invoke(self._program.function(c.function), c.copy()) for c in calls
            ]

    def call_bare(self, call: Call) -> Any:
        """Lets the student's exception through, with its traceback."""
        return apply(self._program.function(call.function), call, live_arguments(call.copy()))

    def _answer(self, call: Call) -> list[Table] | None:
        self.asked.add(call.function)
        tables = recorded_answers.answer(call)
        self.was_stumped |= tables is None
        return tables
