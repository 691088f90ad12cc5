"""`mctd nbgrader`: add the assignment to an nbgrader course."""

from pathlib import Path

import click

from mctd.student.commands._options import lang_option
from mctd.student.language import default_language


@click.command()
@click.argument("course_dir", type=click.Path(file_okay=False, path_type=Path))
@lang_option
def command(course_dir: Path, lang: str | None) -> None:
    """Add the notebook to a new or existing nbgrader course.

    It writes COURSE_DIR/source/mctd/mctd.ipynb, and a course config if there is none. Nothing is
    overwritten.
    """
    from mctd.instructor.platforms.nbgrader.course import add_assignment

    click.echo(add_assignment(course_dir, lang or default_language()))
