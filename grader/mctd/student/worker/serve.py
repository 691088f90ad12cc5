"""A worker's life: answer the judge's requests for one submission."""

import os
import sys
import threading
import time
from importlib import import_module
from traceback import walk_stack
from types import FunctionType
from typing import BinaryIO, NoReturn

import numpy as np
from msgspec.structs import replace

from mctd.student.calls import Call, Malformed, Place, Raised, Returned, Stopped, Table
from mctd.student.contract import FUNCTIONS
from mctd.student.worker import protocol
from mctd.student.worker.invocation import Invoker, describe
from mctd.student.worker.output import Output
from mctd.student.worker.program import Program, places
from mctd.student.worker.protocol import Answer, Ask, Calls, Load, Loaded, Open, Task, Whereabouts
from mctd.student.worker.recursion import allow_deep_recursion
from mctd.student.worker.stand_ins import stand_in
from mctd.student.worker.statements import Statement
from mctd.student.worker.survey import Plan

_PULSE_SECONDS = 0.25
_BATCH_SECONDS = 0.02


class Channel:
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, reply: protocol.Reply) -> None:
        self._outgoing.write(protocol.frame(reply))  # A buffered write is atomic among threads.
        self._outgoing.flush()

    def receive(self) -> protocol.Request:
        header = self._incoming.read(protocol.HEADER.size)
        if not header:
            os._exit(0)
        (size,) = protocol.HEADER.unpack(header)
        request: protocol.Request = protocol.decode_request(self._incoming.read(size))
        return request


class Worker:
    def __init__(self, channel: Channel, plan: Plan) -> None:
        self._channel = channel
        self._plan = plan
        self._output = Output()
        self._invoker = Invoker(plan)
        self._program: Program
        self._ended: list[Returned | Malformed | Raised] = []
        self._sending = threading.Lock()

    def serve(self) -> NoReturn:
        threading.Thread(target=self._pulse, args=[threading.get_ident()], daemon=True).start()
        while True:
            request = self._channel.receive()
            self._output.start(keep=False)
            try:
                with np.errstate(all="ignore"):
                    self._handle(request)
            except MemoryError as error:
                # Free the student's data before anything else asks for memory.
                frames = error.__traceback__
                while frames is not None:
                    if frames.tb_frame is not sys._getframe():
                        frames.tb_frame.clear()
                    frames = frames.tb_next
                self._send_ended()
                self._channel.send(Stopped("memory", trace=describe(self._plan, error).trace))

    def _handle(self, request: protocol.Request) -> None:
        if isinstance(request, Load):
            self._load(request)
        elif isinstance(request, Calls):
            self._call(request)
        elif isinstance(request, Task):
            self._perform(request)

    def _call(self, request: Calls) -> None:
        sent_at = time.monotonic()
        for call in request.calls:
            function = self._program.function(call.function)
            if call.watched:
                self._output.start(keep=True)
                outcome = replace(self._invoker.invoke(function, call), printed=self._output.text())
                self._output.start(keep=False)
            else:
                outcome = self._invoker.invoke(function, call)
            self._ended.append(outcome)
            if request.one_by_one or time.monotonic() - sent_at > _BATCH_SECONDS:
                self._send_ended()
                sent_at = time.monotonic()
        self._send_ended()

    def _send_ended(self) -> None:
        with self._sending:
            if outcomes := self._ended[:]:
                del self._ended[: len(outcomes)]
                self._channel.send(protocol.Ended(outcomes))

    def _load(self, request: Load) -> None:
        stand_ins = dict.fromkeys(request.stand_ins, stand_in(self._ask, request.as_lists))

        def skips(statement: Statement) -> bool:
            is_risky = request.plain_only and not statement.is_plain
            return is_risky or any(map(statement.holds, request.skip))

        self._program = Program(self._plan, stand_ins, skips, self._announce, self._output.print)
        self._channel.send(loaded(self._plan, self._program))

    def _perform(self, task: Task) -> None:
        module, _, name = task.target.partition(":")
        functions = {name: self._program.function(name) for name in FUNCTIONS}
        try:
            value = getattr(import_module(module), name)(functions, **task.arguments)
            self._channel.send(protocol.Performed(value))
        except MemoryError:
            raise
        except BaseException as error:
            self._channel.send(describe(self._plan, error))

    def _ask(self, call: Call) -> list[Table] | None:
        self._channel.send(Ask(call))
        answer = self._channel.receive()
        assert isinstance(answer, Answer)
        if answer.refusal:
            raise ValueError(answer.refusal)
        return answer.tables

    def _announce(self, place: Place) -> None:
        self._channel.send(Whereabouts([replace(place, function="<module>")]))

    def _pulse(self, main_thread: int) -> None:
        """Report from a thread, since a signal's exception would be lost in an `except: pass`."""
        while True:
            time.sleep(_PULSE_SECONDS)
            try:
                self._send_ended()
                frames = list(walk_stack(sys._current_frames()[main_thread]))
                with self._sending:  # The judge takes a place to be in the first unreported call.
                    if (trace := places(self._plan, reversed(frames))) and not self._ended:
                        self._channel.send(Whereabouts(trace))
                del frames
            except MemoryError:
                continue
            except OSError:  # The judge has gone.
                os._exit(1)


def loaded(plan: Plan, program: Program) -> Loaded:
    defaults = {}
    for name, function in program.functions.items():
        if isinstance(function, FunctionType):
            code = function.__code__
            names = reversed(code.co_varnames[: code.co_argcount])
            given = zip(names, reversed(function.__defaults__ or ()), strict=False)
            numbers = ((key, value) for key, value in given if type(value) in (int, float))
            defaults[name] = {key[:80]: float(min(value, 1e300)) for key, value in numbers}
    return Loaded([describe(plan, error) for error in program.errors[:5]], defaults)


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> NoReturn:
    channel = Channel(incoming, outgoing)
    channel.send(protocol.Started(os.getpid()))
    request = channel.receive()
    assert isinstance(request, Open)
    allow_deep_recursion()
    sys.breakpointhook = lambda *args, **kwargs: None
    plan = Plan(request.sources)
    channel.send(plan.survey())
    Worker(channel, plan).serve()
