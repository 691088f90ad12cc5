"""The known mistakes as code: the solutions with a small edit."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from mctd.instructor.reference import solution_texts
from mctd.student.contract import FUNCTIONS
from mctd.student.errors import UnusableInput

_FILE = Path(__file__).with_suffix(".toml")
_GROUPS = {
    "all": list(FUNCTIONS),
    "MC": ["mc_update", "mc_prediction", "batch_mc"],
    "TD": ["td_error", "td0_update", "td0_prediction", "batch_td"],
}


class Variant(NamedTuple):
    mistake: str
    function: str
    texts: dict[str, str]  # A whole submission in which only `function` is wrong.


def variants() -> list[Variant]:
    solutions = solution_texts()
    whole = "\n".join(solutions.values())
    found = []
    for mistake, forms in tomllib.loads(_FILE.read_text(encoding="utf-8")).items():
        for form in forms:
            edited = whole
            for old, new in form["replace"].items():
                if old not in edited:
                    raise UnusableInput(
                        f"the variant of {mistake} edits {old!r}, which solutions/ no longer has; "
                        f"update it in {_FILE}."
                    )
                edited = edited.replace(old, new)
            names = (
                name for word in form["functions"].split() for name in _GROUPS.get(word, [word])
            )
            found += [Variant(mistake, name, with_one_replaced(name, edited)) for name in names]
    return found


def with_one_replaced(function: str, source: str) -> dict[str, str]:
    """The solutions, but with `function` from `source`, where it keeps its own helpers."""
    others = [name for name in FUNCTIONS if name != function]
    texts = {path: _made_private([function], text) for path, text in solution_texts().items()}
    return texts | {"answer.py": _made_private(others, source)}


def _made_private(names: list[str], text: str) -> str:
    return re.sub(rf"\b({'|'.join(names)})\(", r"_\1(", text)
