"""`python -m benchmark`: measure the chosen rows, and print each one as it is known."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

import click

from benchmark import commands, grading, intake, peers, self_checks
from benchmark.bench import FULL, QUICK, Bench
from benchmark.measure import Unmeasurable, prepare_process
from benchmark.report import Row, as_markdown, as_text, machine

_ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "grade": peers.nbgrader,
    "overhead": grading.overhead,
    "check": self_checks.check,
    "pytest": self_checks.pytest,
    "regrade": grading.regrade,
    "scale": grading.scale,
    "strain": grading.strain,
    "pytest-each": peers.pytest_each,
    "otter": peers.otter,
    "handout": commands.handout,
    "lab": commands.lab,
    "submit": commands.submit,
    "audit": commands.audit,
    "cell": commands.cell,
    "intake": intake.intake,
    "help": commands.help_screens,
}


@click.command(epilog=f"ROWS: {', '.join(_ROWS)}. The default is all of them.")
@click.argument("names", nargs=-1, type=click.Choice(list(_ROWS)), metavar="[ROWS]...")
@click.option("--quick", is_flag=True, help="Tiny sizes, to see that everything runs.")
@click.option(
    "--sample",
    type=click.IntRange(2, FULL.students),
    help=f"How many of the {FULL.students} submissions the peers grade. Default: {FULL.sample}.",
)
@click.option(
    "--markdown",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the results to this file, as a table.",
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Leave the classes and their results in this folder, for profiling.",
)
def main(
    names: tuple[str, ...],
    quick: bool,
    sample: int | None,
    markdown: Path | None,
    keep: Path | None,
) -> None:
    """Measure mctd and its peers, on 2 cores of an otherwise idle Linux machine.

    A short command's time is the median of runs that take turns with its baseline's.
    """
    prepare_process()
    sizes = QUICK if quick else FULL
    sizes = sizes._replace(sample=min(sample or sizes.sample, sizes.students))
    heading = machine() + (" A quick run: the targets are for the full sizes." if quick else "")
    click.echo(heading)
    rows: list[Row] = []
    complete = True
    with nullcontext(keep) if keep else tempfile.TemporaryDirectory(prefix="benchmark-") as root:
        bench = Bench(Path(root), sizes)
        bench.root.mkdir(parents=True, exist_ok=True)
        for name in names or _ROWS:
            click.secho(f"\n{name} ({time.strftime('%X')})", bold=True)
            try:
                for row in _ROWS[name](bench):
                    click.echo(as_text(row))
                    rows.append(row)
            except Unmeasurable as cause:  # The other rows are still worth having.
                click.echo(f"Not measured: {cause}")
                rows.append(Row(name, "not measured"))
                complete = False
            if markdown:
                markdown.write_text(f"{heading}\n\n{as_markdown(rows)}", "utf-8")
    verdicts = [row.met for row in rows]
    click.echo(f"\n{verdicts.count(True)} met, {verdicts.count(False)} missed.")
    raise SystemExit(0 if complete else 1)


main(prog_name="python -m benchmark")
