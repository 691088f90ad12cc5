"""`mctd audit`: measure the grader itself."""

import click


@click.command()
def command() -> None:
    """Prove that right answers pass, and wrong ones are caught."""
    from concurrent.futures import ProcessPoolExecutor
    from functools import partial
    from multiprocessing import get_context

    from rich.console import Console
    from rich.progress import track

    from mctd.instructor.audit.measure import audit
    from mctd.instructor.marker import preflight

    preflight()
    console = Console(stderr=True)
    progress = partial(track, console=console, transient=True, disable=not console.is_terminal)
    is_sound = True
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for label, total, shortfalls, remark in audit(pool, progress):
            score = f"{total - len(shortfalls):>4} of {total:<4}"
            colour = "red" if shortfalls else "green"
            click.echo(f"{label:<33}{click.style(score, colour)} {remark}".rstrip())
            for shortfall in shortfalls:
                click.echo(f"  - {shortfall}")
            is_sound &= not shortfalls
    if not is_sound:
        click.echo("The grader falls short. After an edit, run `mctd rebuild` first.")
        raise SystemExit(1)
