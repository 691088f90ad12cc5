"""The solutions as text, and text as a submission."""

from collections.abc import Mapping
from importlib.resources import files

from mctd.student.contract import MODULES
from mctd.student.submission.sources import Cell, Source, Submission


def solution_text(module: str) -> str:
    return (files("mctd.instructor.solutions") / f"{module}.py").read_text(encoding="utf-8")


def solution_texts() -> dict[str, str]:
    return {f"{module}.py": solution_text(module) for module in MODULES}


def as_submission(texts: Mapping[str, str]) -> Submission:
    return Submission(tuple(Source(path, (Cell(text),)) for path, text in texts.items()))
