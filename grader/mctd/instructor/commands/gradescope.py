"""`mctd gradescope`: build the autograder to upload."""

from pathlib import Path

import click

from mctd.student.commands._options import lang_option
from mctd.student.language import default_language


@click.command()
@click.option(
    "--out",
    required=True,
    metavar="FILE.zip",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the zip goes. Only an earlier autograder of this kit is replaced.",
)
@lang_option
def command(out: Path, lang: str | None) -> None:
    """Build a Gradescope autograder. It holds the solutions, so it is not for students."""
    from mctd.instructor.platforms.gradescope.bundle import write_autograder

    click.echo(write_autograder(out, lang or default_language()))
