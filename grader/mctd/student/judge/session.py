"""One submission in a worker, which is replaced whenever the student's code stops it."""

import shutil
from collections.abc import Sequence
from typing import Any, Self

from mctd.student.calls import (
    Call,
    Oracle,
    Outcome,
    Place,
    Raised,
    Stopped,
    Table,
)
from mctd.student.errors import GraderFault
from mctd.student.judge.connection import Connection
from mctd.student.judge.launcher import Launcher
from mctd.student.judge.limits import Limits
from mctd.student.message import Message, location, message
from mctd.student.submission.sources import Source
from mctd.student.worker.protocol import Calls, Ended, Load, Loaded, Open, Performed, Survey, Task

# Bytes of outcomes: the largest tables that a worker will send, and one full `P_hat` or two.
_ROOM_PER_CALL = 1 << 16
_ROOM = 1 << 20
_FREE_BYTES = 1 << 20
_PARSE_SECONDS = 20
_MAX_SKIPPED_STATEMENTS = 3


class Session:
    def __init__(
        self,
        launcher: Launcher,
        sources: tuple[Source, ...],
        limits: Limits,
        oracle: Oracle = lambda call: None,
    ) -> None:
        """`oracle` answers the calls that go to a stand-in."""
        self._launcher = launcher
        self._sources = sources
        self._limits = limits
        self._oracle = oracle
        self._stand_ins: tuple[str, ...] = ()
        self._as_lists = False
        self._skip: tuple[Place, ...] = ()
        self._is_loaded = False
        self._one_by_one = False
        self._unloadable: Stopped | None = None
        self._seconds_before = 0.0
        self._share_ends_at = limits.total_seconds
        self._notes: dict[str, Message] = {}
        self.defaults: dict[str, dict[str, float]] = {}
        self.asked: set[str] = set()  # The stand-ins that were called since the last `load`.
        self.was_stumped = False
        self.survey = self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()

    @property
    def notes(self) -> list[Message]:
        """What went wrong in top-level code."""
        return list(self._notes.values())[:5]

    @property
    def flags(self) -> list[Message]:
        """So much top-level code failed to finish that something needed may have been left out."""
        gave_up = self._unloadable or len(self._skip) >= _MAX_SKIPPED_STATEMENTS
        return [message("load.gave_up")] if gave_up else []

    def begin_function(self) -> None:
        """The next function may use half of the time that is left, so it cannot starve the rest."""
        used = self._seconds_used
        self._share_ends_at = used + max(self._limits.total_seconds - used, 0) / 2

    def load(self, stand_ins: tuple[str, ...] = (), as_lists: bool = False) -> None:
        """From the next call on, the calls of `stand_ins` go to the oracle."""
        if (stand_ins, as_lists) != (self._stand_ins, self._as_lists):
            self._stand_ins, self._as_lists = stand_ins, as_lists
            self.reload()
        self.asked = set()

    def reload(self) -> None:
        """Have the functions defined afresh before the next call."""
        self._is_loaded = False

    def run(self, calls: Sequence[Call], efforts: Sequence[float]) -> list[Outcome]:
        """An outcome for each call, up to and including the first that is `Stopped`."""
        outcomes: list[Outcome] = []
        while len(outcomes) < len(calls):
            if stopped := self._prepare():
                return [*outcomes, stopped]
            rest = list(calls[len(outcomes) :])
            self._connection.send(Calls(rest, self._one_by_one), _ROOM + _ROOM_PER_CALL * len(rest))
            while len(outcomes) < len(calls):
                reply = self._receive((Ended,), self._limits.seconds * efforts[len(outcomes)])
                if isinstance(reply, Ended):
                    self._check_the_disk(reply.outcomes)
                    outcomes += reply.outcomes
                elif reply.trace or self._one_by_one or reply.reason == "total_time":
                    return [*outcomes, reply]
                else:  # The worker may have taken outcomes with it, so which call was it?
                    self._one_by_one = True
                    break
        return outcomes[: len(calls)]

    def perform(
        self, target: str, arguments: dict[str, Any], seconds: float
    ) -> Performed | Raised | Stopped:
        if stopped := self._prepare():
            return stopped
        self._connection.send(Task(target, arguments))
        outcome: Performed | Raised | Stopped = self._receive((Performed, Raised), seconds)
        return outcome

    @property
    def _seconds_used(self) -> float:
        return self._seconds_before + self._connection.seconds_used

    def _receive(self, expected: tuple[type, ...], seconds: float) -> Any:
        if self._seconds_used > self._share_ends_at:
            self._connection.close()
            return Stopped("total_time", f"{self._limits.total_seconds:g}")
        return self._connection.receive(expected, seconds)

    def _connect(self) -> Survey:
        self._connection = Connection(self._launcher, self._limits.memory_mb, self._answer)
        self._connection.send(Open(self._sources))
        survey = self._connection.receive((Survey,), _PARSE_SECONDS)
        if isinstance(survey, Survey):
            return survey
        assert isinstance(survey, Stopped)
        # No student code has run yet, so there is nothing to give a mark for.
        cause = "it is too long to read" if survey.reason != "crash" else survey.detail
        raise GraderFault(f"the worker stopped while reading the code ({cause})")

    def _prepare(self) -> Stopped | None:
        """Load the code, leaving out each top-level statement that turns out not to come back."""
        while not (self._unloadable or (self._is_loaded and self._connection.alive)):
            if not self._connection.alive:
                self._seconds_before = self._seconds_used
                self._connect()
            plain_only = len(self._skip) >= _MAX_SKIPPED_STATEMENTS
            self._connection.send(Load(self._stand_ins, self._as_lists, self._skip, plain_only))
            reply = self._connection.receive((Loaded,), 2 * self._limits.seconds)
            self._is_loaded = isinstance(reply, Loaded)
            if isinstance(reply, Loaded):
                self.defaults = reply.defaults
                for error in reply.errors[:5]:
                    self._note("load.raised", error.trace, f"{error.error}: {error.text}")
            elif isinstance(reply, Stopped):
                statement = self._note("load.stopped", reply.trace, "")
                if statement is None or len(self._skip) > _MAX_SKIPPED_STATEMENTS:
                    self._unloadable = reply
                else:
                    self._skip += (statement,)
        return self._unloadable

    def _check_the_disk(self, outcomes: Sequence[Outcome]) -> None:
        """A student's log file that cannot be written is not always the student's fault."""
        if any(isinstance(each, Raised) and each.error == "OSError" for each in outcomes):
            scratch = self._launcher.scratch
            if shutil.disk_usage(scratch).free < _FREE_BYTES:
                raise GraderFault(f"the disk that holds {scratch.parents[1]} is full")

    def _note(self, key: str, trace: list[Place], error: str) -> Place | None:
        place = next((each for each in reversed(trace) if each.function == "<module>"), None)
        if place is not None:
            where = location(place.path, place.cell, place.line)
            self._notes.setdefault(where, message(key, where=where, error=error))
        return place

    def _answer(self, call: Call) -> list[Table] | None:
        if call.function not in self._stand_ins:
            return None
        self.asked.add(call.function)
        tables = self._oracle(call)
        self.was_stumped |= tables is None
        return tables
