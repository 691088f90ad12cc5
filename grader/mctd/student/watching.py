"""Wait for a student to save their work."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from watchfiles import PythonFilter, watch


def saves(path: Path) -> Iterator[None]:
    """Yields at once, and then after each save, until Ctrl-C."""
    path = path.resolve()
    # An editor may replace a file rather than write to it, which only its folder shows.
    changes = watch(
        path if path.is_dir() else path.parent,
        watch_filter=PythonFilter(extra_extensions=(".ipynb", path.name)),
        recursive=path.is_dir(),
        # The first timeout starts the first check, by when no save can be missed.
        rust_timeout=100,
        yield_on_timeout=True,
    )
    with suppress(KeyboardInterrupt):
        for number, changed in enumerate(changes):
            if changed or number == 0:
                yield
