"""The student's own check: the public cases, with no reference at hand."""

from pathlib import Path

from msgspec.structs import replace

from mctd.student.contract import FUNCTIONS
from mctd.student.errors import UnusableInput
from mctd.student.judge import recorded_answers
from mctd.student.judge.launcher import Launcher
from mctd.student.judge.limits import Limits
from mctd.student.judge.session import Session
from mctd.student.language import default_language
from mctd.student.marking.functions import mark_in_public
from mctd.student.result import FunctionResult, Result
from mctd.student.submission.sources import Source, Submission


def self_check(
    path: Path, only: str | None = None, launcher: Launcher | None = None, lang: str | None = None
) -> tuple[Submission, Result]:
    if launcher is None:
        with Launcher("if-available") as launcher:
            return self_check(path, only, launcher, lang)
    from mctd.student.submission.files import read_submission  # A notebook's cells need no files.

    submission = read_submission(path)
    if not submission.sources:
        lang = lang or default_language(path)
        raise UnusableInput(" ".join(problem.say(lang) for problem in submission.problems))
    result = check_sources(launcher, submission.sources, only)
    return submission, replace(result, notes=[*submission.problems, *result.notes])


def check_sources(launcher: Launcher, sources: tuple[Source, ...], only: str | None) -> Result:
    names = FUNCTIONS if only is None else (*FUNCTIONS[only].builds_on, only)
    with Session(launcher, sources, Limits(), recorded_answers.answer) as session:
        result = mark_in_public(session, names)
    shown = result.functions if only is None else [only]
    return replace(result, functions={name: waiting(result.functions[name]) for name in shown})


def waiting(function: FunctionResult) -> FunctionResult:
    """A function that passes only with a stand-in does not work yet, though its points are safe."""
    leans = function.state == "passed" and function.leans_on
    return replace(function, state="waiting") if leans else function
