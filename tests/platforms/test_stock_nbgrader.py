"""Unmodified nbgrader, from the source notebook to the export."""

import copy
import sys

import nbformat
import pytest

from platforms.notebooks import (
    PARTLY_RIGHT,
    RIGHT,
    changed,
    column,
    exported,
    filled_in,
    nbgrader,
    position,
)
from support import mctd

NOISY = "import warnings; warnings.warn('careful'); print(rewards); G_t = 0.0"


def right_but_untidy(text):
    noisy = changed("discounted_returns", "G_t = 0.0", NOISY)
    notebook = filled_in(text, RIGHT | {"discounted_returns": noisy})
    cells = notebook.cells
    duplicate = copy.deepcopy(cells[position(notebook, "td_error")]) | {"id": "copy"}
    cells.insert(position(notebook, "td_error"), nbformat.from_dict(duplicate))
    cells.insert(position(notebook, "mc_update"), nbformat.v4.new_code_cell("1 / 0"))
    del cells[position(notebook, "check_batch_td")]
    return notebook


def blank(text):
    notebook = filled_in(text, {"check_td_error": "5.0"})
    notebook.cells[position(notebook, "check_batch_td")].metadata.tags = ["skip-execution"]
    return notebook


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader's exchange does not run on Windows")
def test_the_whole_cycle_gives_the_marks_of_a_class_run(tmp_path):
    course, home, exchange = tmp_path / "rl", tmp_path / "home", tmp_path / "exchange"
    assert mctd("nbgrader", course).returncode == 0
    # The exchange is set for the whole machine, as it is on a JupyterHub.
    for folder in (home, exchange, tmp_path / "config"):
        folder.mkdir()
    (tmp_path / "config" / "nbgrader_config.py").write_text(
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    env = {"JUPYTER_CONFIG_DIR": str(tmp_path / "config")}

    nbgrader("generate_assignment", "mctd", cwd=course, env=env)
    nbgrader("release_assignment", "mctd", cwd=course, env=env)
    nbgrader("fetch_assignment", "mctd", "--course=rl", cwd=home, env=env)
    work = home / "mctd" / "mctd.ipynb"
    released = work.read_text("utf-8")
    assert [path.name for path in work.parent.iterdir()] == ["mctd.ipynb"]
    assert released.count("raise NotImplementedError") == 9 and "np.linalg" not in released

    notebooks = {
        "right": right_but_untidy(released),
        "blank": blank(released),
        "partly": filled_in(released, PARTLY_RIGHT),
    }
    for student, notebook in notebooks.items():
        nbformat.write(notebook, work)
        nbgrader("submit", "mctd", "--course=rl", f"--student={student}", cwd=home, env=env)
    validation = nbgrader("validate", "mctd/mctd.ipynb", cwd=home, env=env)
    assert "FAILED ON 2 CELL(S)" in validation and "Reread" in validation

    for step in ("collect", "autograde", "generate_feedback"):
        nbgrader(step, "mctd", cwd=course, env=env)
    marks = exported(course)
    assert marks["right"] == 100 and marks["blank"] == 0 and 85 < marks["partly"] < 100
    feedback = (course / "feedback" / "blank" / "mctd" / "mctd.html").read_text("utf-8")
    assert "still the stub" in feedback and "linalg" not in feedback

    assert mctd("grade", course, "--out", tmp_path / "out").returncode == 0
    assert column(tmp_path / "out" / "grades.csv", "student", "total") == pytest.approx(marks)


def test_nothing_of_the_instructors_is_overwritten(tmp_path):
    config, notebook = tmp_path / "nbgrader_config.py", tmp_path / "source/mctd/mctd.ipynb"
    config.write_text("c.CourseDirectory.course_id = 'mine'\n")
    for _ in range(2):
        done = mctd("nbgrader", tmp_path)
        assert done.returncode == 0 and "add_missing_cells" in done.stdout
    notebook.write_text("edited")
    done = mctd("nbgrader", tmp_path)
    assert done.returncode == 2 and "move it away" in done.stderr
    assert notebook.read_text() == "edited"
    assert config.read_text() == "c.CourseDirectory.course_id = 'mine'\n"


def test_a_running_course_keeps_the_id_that_it_has_from_elsewhere(tmp_path):
    (tmp_path / "gradebook.db").touch()
    assert mctd("nbgrader", tmp_path).returncode == 0
    assert "course_id" not in (tmp_path / "nbgrader_config.py").read_text()
