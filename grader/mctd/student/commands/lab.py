"""`mctd lab`: the lesson's experiments, run on the student's own code."""

from pathlib import Path

import click

from mctd.student.commands._options import lang_option, work_argument
from mctd.student.errors import UnusableInput
from mctd.student.language import Texts, default_language
from mctd.student.saving import save

_OURS = b'<meta name="generator" content="mctd lab">'


@click.command()
@work_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for index.html and lab.json.",
)
@click.option("--seed", type=int, help="Decides every episode. Default: 0.")
@click.option("--runs", type=int, help="Runs to average. Default: 30; 12 and 100 for batches.")
@click.option(
    "--episodes", type=int, help="Episodes in a run. Default: 1000; 3000 for some curves."
)
@click.option("--alpha", type=float, help="The step size. Default: 0.1.")
@click.option("--gamma", type=float, help="The warehouse's discount. Default: 0.9.")
@click.option("--slip", type=float, help="The chance of slipping sideways. Default: 0.1.")
@lang_option
def command(path: Path, out: Path, lang: str | None, **given: float | None) -> None:
    """Run the lesson's experiments on your own code."""
    from rich.console import Console
    from rich.progress import Progress

    from mctd.student.lab.settings import read_settings
    from mctd.student.lab.supervised import run_lab
    from mctd.student.submission.files import read_submission

    texts = Texts(lang or default_language(path))
    settings = read_settings(given, texts)
    page, numbers = out / "index.html", out / "lab.json"
    if page.exists() and _OURS not in page.read_bytes():
        raise UnusableInput(texts("lab.refused.out", page=page))
    submission = read_submission(path)
    if not submission.sources:
        raise UnusableInput(" ".join(problem.say(texts.lang) for problem in submission.problems))
    out.mkdir(parents=True, exist_ok=True)

    console = Console(stderr=True)
    console.quiet = not console.is_terminal  # In rich 13, even a disabled bar prints a blank line.
    with Progress(console=console, transient=True, disable=console.quiet) as bar:
        task = bar.add_task(texts("lab.terminal.running"), total=1)
        lab = run_lab(submission, settings, texts, lambda share: bar.update(task, completed=share))
    save(numbers, lab.json)
    save(page, lab.html.encode())

    for position, part in enumerate(lab.parts, 1):
        functions = ", ".join([need.function for need in part.needs] or part.strays)
        title = texts(f"lab.{part.name}.title")
        click.echo(
            f"{position}. " + texts(f"lab.terminal.{part.status}", title=title, functions=functions)
        )
    if any(part.status != "ok" for part in lab.parts):
        click.echo(texts("lab.terminal.check"))
    click.echo(texts("lab.terminal.seconds", lab=lab))
    click.echo(texts("lab.terminal.open", page=page, numbers=numbers))
