"""`mctd submit`: check the work, and zip the files that were checked."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mctd.student.commands._options import lang_option, work_argument
from mctd.student.errors import UnusableInput
from mctd.student.language import Texts, default_language

if TYPE_CHECKING:
    from mctd.student.result import Result
    from mctd.student.submission.sources import Source, Submission

_ZIP_NAME = "mctd-submission.zip"
_LINE_LENGTH = 66  # Within 80 columns, even with a label in double-width characters.


@click.command()
@work_argument
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The zip to write. Default: {_ZIP_NAME}, with your work.",
)
@lang_option
def command(path: Path, out: Path | None, lang: str | None) -> None:
    """Check your work, and write a zip to hand in."""
    from mctd.student.marking.self_check import self_check
    from mctd.student.report.terminal import print_result
    from mctd.student.submission.files import Originals, read_submission
    from mctd.student.submission.packing import write_zip

    texts = Texts(lang or default_language(path))
    out = out or (path if path.is_dir() else path.parent) / _ZIP_NAME
    _refuse_unsafe(out, path, texts)
    submission, result = self_check(path, lang=texts.lang)
    originals: Originals = {}
    read_submission(path, originals)
    own = _own_sources(submission, result)
    if not all(source in originals for source in own):
        raise UnusableInput(texts("submit.changed"))
    write_zip(out, {source.path: originals[source] for source in own})

    print_result(result, texts.lang)
    click.echo()
    click.echo(texts("submit.wrote", out=out))
    for source in own:
        click.echo(f"  {source.path}")
    _say_what_is_unfinished(result, texts)


def _refuse_unsafe(out: Path, path: Path, texts: Texts) -> None:
    from mctd.student.submission.packing import written_by_submit

    if out.suffix.lower() != ".zip" or out.name.startswith("."):
        raise UnusableInput(texts("submit.not_zip", out=out))
    if out.exists() and path.exists() and out.samefile(path):
        raise UnusableInput(texts("submit.is_input", out=out))
    if out.exists() and not (out.is_file() and written_by_submit(out)):
        raise UnusableInput(texts("submit.in_the_way", out=out))


def _own_sources(submission: Submission, result: Result) -> list[Source]:
    """A file that does not parse may hold work too, and so may any when no function was found."""
    from mctd.student.worker.files import File

    return [
        source
        for source in submission.sources
        if not result.files or source.path in result.files or File(source).syntax_errors
    ]


def _say_what_is_unfinished(result: Result, texts: Texts) -> None:
    by_state: dict[str, list[str]] = {}
    for name, function in result.functions.items():
        if function.state != "passed":
            by_state.setdefault(function.state, []).append(name)
    for state, names in by_state.items():
        sentence = texts(f"submit.unfinished.{state}", functions=", ".join(names))
        click.echo(textwrap.fill(sentence, _LINE_LENGTH, subsequent_indent="  "))
    click.echo(texts("submit.next_unfinished" if by_state else "submit.next_done"))
