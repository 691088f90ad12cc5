"""Check cells in a real kernel, read as nbgrader reads them."""

import time
from typing import NamedTuple

import nbformat
import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from nbgrader.utils import determine_grade

from mctd.instructor.authoring.notebook import student_notebook
from mctd.student.rubric import POINTS
from platforms.notebooks import PARTLY_RIGHT, RIGHT, changed, filled_in, position, with_body

NAGGING = """
import sys, threading
stop = threading.Event()
def warn(*_):
    print("!", file=sys.stderr, flush=True)
def nag():
    while not stop.wait(0.001):
        warn()
threading.Thread(target=nag).start()
get_ipython().events.register("pre_run_cell", warn)
"""


class Checked(NamedTuple):
    points: float
    text: str


class Kernel:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=folder)

    def run(self, code):
        outputs = []

        def collect(message):
            if message["msg_type"] == "clear_output":
                outputs.clear()
            elif message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                outputs.append(nbformat.v4.output_from_msg(message))

        self.client.execute_interactive(code, output_hook=collect, stop_on_error=False, timeout=120)
        return outputs

    def check(self, name, lang="en"):
        notebook = filled_in(student_notebook(lang), {})
        cell = notebook.cells[position(notebook, f"check_{name}")]
        cell.outputs = self.run(cell.source)
        return Checked(determine_grade(cell)[0], " ".join(shown(cell.outputs).split()))

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


def shown(outputs):
    parts = (o.get("text") or o.get("evalue") or o.data["text/plain"] for o in outputs)
    return "\n".join(parts)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    kernel = Kernel(tmp_path_factory.mktemp("kernel"))
    yield kernel
    kernel.close()


@pytest.fixture
def kernel(running):
    running.run("get_ipython().reset(); import os; os.environ.pop('NBGRADER_EXECUTION', None)")
    running.run("import numpy as np; Transition = Episode = list")
    return running


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_students_notebook_is_valid_and_has_no_answers(lang):
    text = student_notebook(lang)
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    assert sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in notebook.cells) == 100
    assert text.count("raise NotImplementedError") == 9
    assert "SOLUTION" not in text and "np.linalg" not in text


def test_a_mistake_is_named_once_and_its_callers_keep_their_points(kernel):
    for name in ("td_error", "td0_update"):
        kernel.run(PARTLY_RIGHT[name])
    wrong, waiting = kernel.check("td_error"), kernel.check("td0_update", "zh")
    assert wrong.points < POINTS["td_error"]
    assert "Reread" in wrong.text and "td_error(np.array(" in wrong.text
    assert waiting.points == POINTS["td0_update"]
    assert "要等 td_error 写对" in waiting.text


def test_the_last_try_counts_and_earlier_slips_make_no_noise(kernel):
    assert "Run that cell" in kernel.check("td_error").text
    broken = changed("td_error", "= transition", "= (transition")
    for cell in ("import nmupy as np", broken, PARTLY_RIGHT["td_error"], RIGHT["td_error"]):
        kernel.run(cell)
    assert kernel.check("td_error") == (5, "✓ td_error: 5 / 5, passed 5.0")
    kernel.run(broken)
    checked = kernel.check("td_error")
    assert checked.points == 0 and "syntax error" in checked.text


def test_a_function_may_use_the_students_own_module(kernel):
    kernel.run("%%writefile my_helpers.py\ndef same(x): return x")
    kernel.run("from my_helpers import same\n" + changed("td_error", "float(r +", "same(r +"))
    assert kernel.check("td_error").points == 5


def test_an_import_that_only_the_kernel_has_is_explained(kernel):
    kernel.run("import psutil\n" + changed("td_error", "s, r,", "psutil.Error; s, r,"))
    assert "only the standard library, NumPy" in kernel.check("td_error").text


@pytest.mark.parametrize(
    ("body", "said"),
    [("import os; os._exit(0)", "Python itself ended"), ("while True: pass", "time limit")],
)
def test_a_crash_or_a_hang_spares_the_kernel(kernel, body, said):
    kernel.run(with_body("td_error", body))
    checked = kernel.check("td_error")
    assert checked.points == 0 and said in checked.text
    assert shown(kernel.run("1 + 1")) == "2"


@pytest.mark.parametrize(
    ("setting", "undo"),
    [
        ("notebook = check = mctd = lambda *a, **k: None", ""),
        ("%precision %.0f points", "%precision"),
        (
            "get_ipython().ast_node_interactivity = 'none'",
            "get_ipython().ast_node_interactivity = 'last_expr'",
        ),
        (NAGGING, "stop.set(); get_ipython().events.unregister('pre_run_cell', warn)"),
    ],
    ids=["shadowing", "precision", "no-results", "stderr"],
)
def test_nbgrader_reads_the_same_points_whatever_an_earlier_cell_did(kernel, setting, undo):
    kernel.run("os.environ['NBGRADER_EXECUTION'] = 'autograde'")
    for name in ("discounted_returns", "batch_mc"):
        kernel.run(PARTLY_RIGHT[name])
    before = kernel.check("batch_mc").points
    kernel.run(setting)
    after = kernel.check("batch_mc").points
    kernel.run(undo)
    assert 0 < before == after < POINTS["batch_mc"]


def test_the_surprise_waits_for_right_answers(kernel):
    notebook = filled_in(student_notebook("en"), {})
    surprise = notebook.cells[position(notebook, "surprise")].source
    for name in ("discounted_returns", "batch_mc"):
        kernel.run(RIGHT[name])
    assert "pass their checks: batch_td." in shown(kernel.run(surprise))
    kernel.run(RIGHT["batch_td"])
    mc, td = shown(kernel.run(surprise)).split("TD:")
    assert "[0.   0.75]" in mc and "[0.75 0.75]" in td


def test_the_stop_button_leaves_the_next_check_working(kernel):
    kernel.run(with_body("td_error", "while True: pass"))
    kernel.run(
        "import signal, threading\n"
        "threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()"
    )
    notebook = filled_in(student_notebook("en"), {})
    outputs = kernel.run(notebook.cells[position(notebook, "check_td_error")].source)
    assert outputs[-1].ename == "KeyboardInterrupt"
    kernel.run(RIGHT["td_error"])
    assert kernel.check("td_error").points == 5


def test_no_process_outlives_a_killed_kernel(tmp_path):
    kernel = Kernel(tmp_path)
    kernel.check("td_error")
    (server,) = psutil.Process(kernel.manager.provisioner.pid).children()
    kernel.close()
    for _ in range(300):
        try:
            if server.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    pytest.fail("the fork server is still running")
