"""A result as a page that needs no network, and is safe to send to its student."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mctd.student.language import Texts
from mctd.student.report.explain import explain, status, where
from mctd.student.result import Result
from mctd.student.rubric import POINTS, Rubric, tidy

_TEMPLATES = Path(__file__).parent / "templates"


@cache
def environment(templates_folder: Path = _TEMPLATES) -> Environment:
    """It escapes everything, and finds `base.css` as well as the templates in the folder."""
    return Environment(
        loader=FileSystemLoader([templates_folder, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def feedback_page(
    result: Result | None,
    *,
    student: str,
    lang: str,
    rubric: Rubric = Rubric(),  # noqa: B008 - it is frozen.
    total: float | None = None,
    remarks: Sequence[str] = (),
    reveal: bool = False,
) -> str:
    """`total` replaces the automatic one. Without a `result`, `remarks` say why there is none."""
    texts = Texts(lang)
    marks = rubric.marks(result) if result else {}
    functions = [
        {
            "name": name,
            "state": function.state,
            "status": status(function, texts),
            "score": f"{marks[name]} / {tidy(rubric.maximum(name))}",
            "where": where(function.place) if function.place else "",
            "blocks": list(explain(name, function, texts, reveal)),
            "says": function.problem,
            "checks": function.checks,
        }
        for name, function in (result.functions.items() if result else ())
    ]
    for earlier, later in pairwise(functions):
        if later["state"] == "missing" and later["says"] == earlier["says"]:
            later["blocks"] = []  # One syntax error hides several functions.
    if total is None and result:
        total = rubric.total(result)
    notes = [note.say(lang) for note in (*result.flags, *result.notes)] if result else []
    return (
        environment()
        .get_template("feedback.html")
        .render(
            texts=texts,
            student=student,
            total=None if total is None else tidy(total),
            maximum=tidy(sum(map(rubric.maximum, POINTS))),
            remarks=remarks,
            functions=functions,
            notes=notes,
        )
    )
