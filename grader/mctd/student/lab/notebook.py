"""One section, run in the notebook's own process on the functions that it has defined."""

import _thread
import builtins
import io
import threading
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any

import numpy as np

from mctd.student.contract import FUNCTIONS
from mctd.student.errors import UnusableInput
from mctd.student.lab import experiments
from mctd.student.lab.bench import Functions
from mctd.student.lab.plan import Job, Obstacle
from mctd.student.lab.schedule import Schedule, blame, raised
from mctd.student.lab.sections import SECTIONS
from mctd.student.lab.settings import read_settings
from mctd.student.language import LANGUAGES, Texts


@dataclass(frozen=True)
class Shown:
    text: str
    html: str
    numbers: dict[str, Any] = field(default_factory=dict)  # As in the lab's JSON.

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def show(name: str, namespace: Mapping[str, Any], lang: str, given: Mapping[str, Any]) -> Shown:
    texts = Texts(lang if lang in LANGUAGES else "en")
    try:
        for asked, known in ((lang, LANGUAGES), (name, [*SECTIONS])):
            if asked not in known:
                raise UnusableInput(texts("lab.refused.name", name=asked, names=", ".join(known)))
        if not isinstance(namespace, Mapping):
            raise UnusableInput(texts("lab.refused.namespace"))
        settings = read_settings(given, texts)
    except UnusableInput as error:
        return Shown(str(error), f"<p>{escape(str(error))}</p>")
    functions = {f: namespace[f] for f in FUNCTIONS if callable(namespace.get(f))}
    missing = [Obstacle(function, "missing") for function in FUNCTIONS if function not in functions]
    schedule = Schedule(partial(_perform, functions), missing)
    with _hushed():  # On first use, Matplotlib may announce that it is listing the fonts.
        from mctd.student.lab import page

        found = schedule.carry_out({name: SECTIONS[name].plan(settings)}, settings.seed)[name]
        part = page.part(name, found, settings, texts)
        html = page.as_html("cell.html", [part], settings, texts)
    return Shown(
        "\n".join([texts(f"lab.{name}.title"), *part.problems(texts)]), html, part.numbers()
    )


class _Sink(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def _hushed() -> Iterator[None]:
    """Drop all output. `print` is replaced too, since formatting an array dwarfs an update."""
    real_print = builtins.print
    with (
        redirect_stdout(_Sink()),
        redirect_stderr(_Sink()),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        builtins.print = lambda *values, **options: None
        try:
            yield
        finally:
            builtins.print = real_print


def _perform(
    functions: Functions, job: Job, keywords: dict[str, Any], seconds: float
) -> dict[str, Any] | Obstacle:
    # A hang is ended as the notebook's stop button would end it, which works on every system.
    late = threading.Event()

    def interrupt() -> None:
        late.set()
        _thread.interrupt_main()

    alarm = threading.Timer(seconds, interrupt)
    if threading.current_thread() is threading.main_thread():
        alarm.start()
    try:
        try:
            return experiments.perform(functions, **keywords)
        finally:
            alarm.cancel()
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        if isinstance(error, KeyboardInterrupt) and not late.is_set():
            raise
        running = (frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__))
        if late.is_set():
            return Obstacle(blame(job, running), "time")
        return raised(blame(job, running), type(error).__name__, str(error))
