"""`mctd handout`: write the folder that students get."""

from pathlib import Path

import click

from mctd.student.commands._options import lang_option
from mctd.student.language import default_language


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder.",
)
@lang_option
def command(out: Path, lang: str | None) -> None:
    """Write the folder that students get."""
    from mctd.instructor.authoring.handout import write_handout
    from mctd.instructor.language import instructor_texts

    lang = lang or default_language()
    write_handout(out, lang)
    click.echo(instructor_texts(lang)("handout.written", folder=out))
