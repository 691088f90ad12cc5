"""What a name says about a file, and what in a folder is not the student's own."""

import re
from collections.abc import Container
from typing import Literal

Kind = Literal["module", "notebook", "zip", "other_archive", "other"]

# Notepad and browsers add `.txt` or `.json` unasked.
_ENDINGS: dict[Kind, re.Pattern[str]] = {
    "module": re.compile(r"(\.pyw?)+(\.txt)?\s*$", re.I),
    "notebook": re.compile(r"(\.ipynb)+(\.txt|\.json)?\s*$", re.I),
    "zip": re.compile(r"(\.zip)+\s*$", re.I),
    "other_archive": re.compile(r"\.(rar|7z|tgz|tar|(tar(-\d+)?\.)?(gz|bz2|xz))\s*$", re.I),
    "other": re.compile(r"(\.[a-z][a-z0-9]{0,6})?$", re.I),
}
_LONGEST_ENDING = 30

_CLUTTER = {
    *("__macosx", "__pycache__", "site-packages", "dist-packages", "node_modules"),
    *("thumbs.db", "desktop.ini", "test_checks.py"),
}
# Only these parts of an environment are skipped, as `python -m venv .` puts them beside the work.
_ENVIRONMENT = {
    *("bin", "lib", "lib64", "include", "share", "etc", "scripts"),
    *("conda-meta", "condabin", "pkgs", "envs", "dlls", "library", "tools"),
}


def split_kind(name: str) -> tuple[str, Kind]:
    """`("mc", "module")` for `mc.py.txt`."""
    start = max(0, len(name) - _LONGEST_ENDING)
    endings = ((pattern.search(name, start), kind) for kind, pattern in _ENDINGS.items())
    return next((name[: ending.start()], kind) for ending, kind in endings if ending)


def kind_of(name: str) -> Kind:
    return split_kind(name)[1]


def is_clutter(name: str, siblings: Container[str]) -> bool:
    """Whether this was put in its folder by a tool, the operating system or the handout."""
    if name.startswith((".", "~$")):
        return not name.startswith("../")
    if name.lower() in _CLUTTER or name.endswith(".egg-info"):
        return True
    return name.lower() in _ENVIRONMENT and ("pyvenv.cfg" in siblings or "conda-meta" in siblings)


def is_kit(name: str, holds: Container[str]) -> bool:
    """Whether a folder is the handout's runtime, or a copy of the package that is in it."""
    if name == "runtime":
        return "mctd" in holds and "pyproject.toml" in holds
    return name == "mctd" and "student" in holds and "__init__.py" in holds
