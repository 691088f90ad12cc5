"""What the rows share: the sizes, a scratch folder, and classes and runs that are made once."""

import csv
import json
import shutil
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from benchmark.measure import Command, Usage, run
from benchmark.report import Row, for_all
from benchmark.students import Student, half_wrong


class Sizes(NamedTuple):
    students: int
    sample: int  # The first so many of those students go through the peers, which are slow.
    scale: tuple[int, int]
    download: int  # Students in a large LMS download. A small one has `sample`.
    repeats: int  # Of a short command.
    each_kind: int  # How many right students, and wrong ones, run a student's command.


FULL = Sizes(students=300, sample=30, scale=(1_000, 10_000), download=1_000, repeats=5, each_kind=5)
QUICK = Sizes(students=20, sample=2, scale=(10, 40), download=20, repeats=1, each_kind=1)


class Graded(NamedTuple):
    students: list[Student]
    command: Command
    usage: Usage
    rows: dict[str, dict[str, str]]  # Of grades.csv, by student.

    def total(self, student: Student) -> float:
        """NaN when there is no mark."""
        return float(self.rows[student.name]["total"] or "nan")

    def verified(self) -> Row:
        return verified({student: self.total(student) for student in self.students})


def verified(totals: dict[Student, float]) -> Row:
    holds = {s.name: total == 100 if s.is_right else total < 100 for s, total in totals.items()}
    return for_all("Right work got 100, and wrong work less", holds)


class Bench:
    def __init__(self, root: Path, sizes: Sizes) -> None:
        self.root = root
        self.sizes = sizes

    def new_folder(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.root))

    def mctd(self, *arguments: object) -> Command:
        return Command(["mctd", *arguments], self.root)

    @cached_property
    def handout(self) -> Path:
        folder = self.new_folder("handout")
        run(self.mctd("handout", "--out", folder, "--lang", "en"))
        return folder

    @cached_property
    def stubs(self) -> dict[str, str]:
        return {path.name: path.read_text("utf-8") for path in self.handout.glob("exercises/*.py")}

    @cached_property
    def blank_notebook(self) -> str:
        return (self.handout / "mctd.ipynb").read_text("utf-8")

    def notebook_without(self, student: Student, text: str) -> dict[str, Any]:
        """The student's notebook, less the cells in which `text` occurs."""
        notebook: dict[str, Any] = json.loads(student.notebook(self.blank_notebook))
        return notebook | {
            "cells": [c for c in notebook["cells"] if text not in "".join(c["source"])]
        }

    def worked_handout(self, student: Student) -> Path:
        folder = self.new_folder(student.name)
        shutil.copytree(self.handout, folder, dirs_exist_ok=True)
        for name, text in student.modules(self.stubs).items():
            (folder / "exercises" / name).write_text(text, "utf-8")
        return folder

    def course(self, students: list[Student]) -> Path:
        """These students' notebooks, laid out as `nbgrader collect` leaves them."""
        course = self.new_folder(f"class-of-{len(students)}")
        for student in students:
            folder = course / "submitted" / student.name / "mctd"
            folder.mkdir(parents=True)
            (folder / "mctd.ipynb").write_text(student.notebook(self.blank_notebook), "utf-8")
        return course

    def grade(self, students: list[Student], *options: str, watch_memory: bool = False) -> Graded:
        """A first run of `mctd grade`, by default with its default options."""
        self._warm_up  # noqa: B018
        out = self.new_folder("graded")
        command = self.mctd("grade", self.course(students), "--out", out, *options)
        usage = run(command, watch_memory)
        with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
            rows = {row["student"]: row for row in csv.DictReader(file)}
        return Graded(students, command, usage, rows)

    @cached_property
    def clean_run(self) -> Graded:
        return self.grade(half_wrong(self.sizes.students))

    @cached_property
    def _warm_up(self) -> Usage:
        """Fills the bytecode cache, which an installed kit has from the start."""
        return run(self.mctd("grade", self.course(half_wrong(2)), "--out", self.new_folder("warm")))
