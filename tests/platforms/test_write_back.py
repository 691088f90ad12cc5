"""`mctd grade --write-back`, and what real nbgrader then makes of the marks."""

import json
import shutil

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import read

from platforms.notebooks import PARTLY_RIGHT, RIGHT, column, exported, filled_in, nbgrader
from support import mctd, solution_files

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    course = tmp_path_factory.mktemp("generated")
    assert mctd("nbgrader", course).returncode == 0
    nbgrader("generate_assignment", "mctd", cwd=course)
    return course


@pytest.fixture
def course(generated, tmp_path):
    return shutil.copytree(generated, tmp_path / "course")


def answered(course, answers):
    return filled_in((course / "release/mctd/mctd.ipynb").read_text("utf-8"), answers)


def hand_in(course, student, files, day=9):
    folder = course / "submitted" / student / "mctd"
    folder.mkdir(parents=True, exist_ok=True)
    receipts = {
        "timestamp.txt": f"2026-03-{day:02} 10:04:51.120034 UTC",
        "submission_secret.txt": f"secret of {student}",
    }
    for name, content in (receipts | files).items():
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_back(course, *options):
    return mctd("grade", "course", "--out", "out", "--write-back", *options, cwd=course.parent)


def gradebook(course):
    return Gradebook(f"sqlite:///{course / 'gradebook.db'}")


def test_export_formgrader_and_feedback_work_however_the_work_came(course, tmp_path):
    bare = answered(course, RIGHT)
    for cell in bare.cells:
        cell.metadata = {}
    bare.cells.append(nbformat.v4.new_markdown_cell(SCRIPT))
    bare.cells.append(nbformat.v4.new_raw_cell(SCRIPT))
    doubled = answered(course, PARTLY_RIGHT)
    doubled.cells *= 2
    hand_in(course, "bare", {"作业.ipynb": bare})
    hand_in(course, "doubled", {"mctd.ipynb": doubled})
    hand_in(course, "modules", {"mctd.ipynb": answered(course, {}), **solution_files()})
    hand_in(course, "truncated", {"mctd.ipynb": '{"cells": ['})
    (hand_in(course, "linked", {}) / "mctd.ipynb").symlink_to(course / "source/mctd/mctd.ipynb")

    done = write_back(course)
    assert done.returncode == 0, done.stderr
    assert "an earlier one: linked, truncated." in done.stdout
    totals = column(tmp_path / "out/grades.csv", "student", "total")
    assert totals["bare"] == totals["modules"] == 100 > totals["doubled"]
    assert exported(course) == pytest.approx({name: t or 0 for name, t in totals.items()})
    api = NbGraderAPI(CourseDirectory(root=str(course)))
    assert api.get_autograded_students("mctd") == set(totals)
    with gradebook(course) as book:
        waiting = {
            s.student.id for s in book.assignment_submissions("mctd") if s.needs_manual_grade
        }
    assert waiting == {"linked", "truncated"}
    for path in course.glob("autograded/*/mctd/mctd.ipynb"):
        notebook = read(str(path), as_version=4)
        assert sum("nbgrader" in cell.metadata for cell in notebook.cells) == 18

    (tmp_path / "exchange").mkdir()
    nbgrader("generate_feedback", "mctd", cwd=course)
    nbgrader("release_feedback", "mctd", f"--Exchange.root={tmp_path / 'exchange'}", cwd=course)
    assert len(list(tmp_path.glob("exchange/*/feedback/*.html"))) == len(totals)
    pages = {s: (course / f"feedback/{s}/mctd/mctd.html").read_text("utf-8") for s in totals}
    assert "Reread" in pages["doubled"]
    assert "was not found" in pages["bare"] and "was not found" not in pages["doubled"]
    assert "alert(1)" in pages["bare"] and SCRIPT not in pages["bare"]
    assert "linalg" in pages["modules"] and "linalg" not in pages["linked"]


def test_manual_scores_and_comments_survive_a_resubmission(course):
    hand_in(course, "lin", {"mctd.ipynb": answered(course, {})})
    assert write_back(course).returncode == 0
    with gradebook(course) as book:
        book.find_grade("check_batch_td", "mctd", "mctd", "lin").manual_score = 12
        book.find_comment("batch_td", "mctd", "mctd", "lin").manual_comment = "See me."
        book.db.commit()
    hand_in(course, "lin", {"mctd.ipynb": answered(course, RIGHT)}, day=10)
    assert write_back(course).returncode == 0
    with gradebook(course) as book:
        grade = book.find_grade("check_batch_td", "mctd", "mctd", "lin")
        assert (grade.auto_score, grade.manual_score, grade.needs_manual_grade) == (20, 12, True)
        assert book.find_comment("batch_td", "mctd", "mctd", "lin").comment == "See me."
        assert book.find_submission("mctd", "lin").score == 92


def test_late_penalties_and_overrides_reach_the_export(course, tmp_path):
    hand_in(course, "late", {"mctd.ipynb": answered(course, RIGHT)}, day=11)
    hand_in(course, "raised", {"mctd.ipynb": answered(course, {})})
    with gradebook(course) as book:
        book.update_or_create_assignment("mctd", duedate="2026-03-10 00:00:00 UTC")
    with (course / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    assert write_back(course).returncode == 0
    assert exported(course)["late"] == 0

    (tmp_path / "policy.toml").write_text(
        'due = "2026-03-10 00:00 +00:00"\n[late]\npercent = 10\n'
        '[overrides]\nraised = { total = 70, note = "Oral exam" }\n'
    )
    done = write_back(course, "--policy", "policy.toml")
    assert done.returncode == 0, done.stderr
    assert exported(course) == {"late": 90, "raised": 70}


@pytest.mark.parametrize(
    ("name", "text", "remedy"),
    [
        ("course/gradebook.db", None, "nbgrader generate_assignment"),
        ("course/nbgrader_config.py", "c.CourseDirectory.root = 'elsewhere'", "correct Course"),
        ("out/policy.toml", "[points]\ntd_error = 8", "check_td_error is worth 5"),
    ],
)
def test_marks_that_would_not_fit_are_not_written(course, tmp_path, name, text, remedy):
    hand_in(course, "lin", {"mctd.ipynb": answered(course, {})})
    (tmp_path / "out").mkdir()
    if text:
        (tmp_path / name).write_text(text)
    else:
        (tmp_path / name).unlink()
    done = write_back(course)
    assert done.returncode == 2 and remedy in done.stderr
    assert not (course / "autograded").exists()
