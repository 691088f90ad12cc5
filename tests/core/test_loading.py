"""A submission is a bag of definitions, however it is arranged."""

import pytest

from core.answers import edited, starting_with
from mctd.instructor.authoring.stubs import function_source, preamble, stub_files, without_solutions
from mctd.student.contract import FUNCTIONS
from support import solution_files

WRONG_TD_ERROR = "def td_error(V, transition, gamma):\n    return 1.0\n"


def cells():
    return [preamble(), *(function_source(name, "en") for name in FUNCTIONS)]


@pytest.mark.parametrize(
    "code",
    [
        "print(batch_mc([[(0, 1, None)]], 1))",
        "name = input('Your name? ')",
        "import sys\nsys.exit()",
        "while True:\n    pass",
        "import matplotlib.pyplot as plt",
        "import not_installed",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_top_level_extras_cost_nothing_but_get_a_note(mark, code, order):
    files = solution_files()
    files["mc.py"] = "\n".join([files["mc.py"], code + "\n"][::order])
    marked = mark(files)
    assert marked.total == 100 and len(marked.notes) == 1


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("SCALE = int(input())", "load.raised"),
        ("while True:\n    SCALE = 1", "load.stopped"),
        ("SCALE = __import__('os')._exit(1)", "load.stopped"),
    ],
)
def test_a_needed_statement_that_fails_is_left_out(mark, code, note):
    files = starting_with("td_error", "gamma *= SCALE")
    files["td0.py"] = f"SCALE = 1\n{code}\n{files['td0.py']}"
    marked = mark(files)
    assert (marked.total, marked.notes) == (100, [note])


@pytest.mark.parametrize(
    "set_up",
    [
        "TABLE = {}\nTABLE['one'] = 1",
        "TABLE = {}\nTABLE.update(one=1)",
        "TABLE = {}\ndef fill(table):\n    table['one'] = 1\nfill(TABLE)",
        "TABLE = {}\ndef fill():\n    TABLE['one'] = 1\nfill()",
        "def fill():\n    global TABLE\n    TABLE = {'one': 1}\nfill()",
        "TABLE = {}\ndef add(f):\n    TABLE[f.__name__] = f()\n@add\ndef one():\n    return 1",
        "try:\n    from numba import TABLE\nexcept ImportError:\n    TABLE = {'one': 1}",
        "import helpers\nTABLE = helpers.table()",
        "from helpers import table as make\nTABLE = make()",
        "from helpers import *\nTABLE = table()",
        "import collections as c\nTABLE = c.Counter()\nfor key in ['one']:\n    TABLE[key] += 1",
    ],
)
def test_set_up_code_that_a_function_needs_is_run(mark, set_up):
    files = starting_with("td_error", "gamma *= TABLE['one']")
    files["td0.py"] = f"{set_up}\n{files['td0.py']}"
    files["helpers.py"] = "ONE = 1\ndef table():\n    return {'one': ONE}\nwhile True: pass\n"
    assert mark(files).total == 100


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("from td0 import td_error", "td_error"),
        ("import td0", "td0.td_error"),
        ("import td0 as t", "t.td_error"),
        ("from .td0 import td_error as delta", "delta"),
        ("from . import td0", "td0.td_error"),
        ("from exercises.td0 import td_error", "td_error"),
        ("from exercises import td0", "td0.td_error"),
        ("import exercises.td0", "exercises.td0.td_error"),
        ("from td0 import *", "td_error"),
        ("import importlib\ntd0 = importlib.import_module('td0')", "td0.td_error"),
    ],
)
@pytest.mark.parametrize("file_name", ["td0.py", "TD0 (1).py", "作业.py"])
def test_one_module_may_import_another_even_after_a_renaming(mark, statement, name, file_name):
    files = edited(
        ("(r + gamma * V_next - V[s])\n        V", f"{name}(V, (s, r, s_next), gamma)\n        V")
    )
    files["batch_td.py"] = f"{statement}\n{files['batch_td.py']}"
    files[file_name] = files.pop("td0.py")
    assert mark(files).total == 100


@pytest.mark.parametrize(
    "imports",
    [
        "import pandas as pd, numpy as np",
        "try:\n    import pandas\n    import numpy as np\nexcept ImportError:\n    pass",
        "if __name__ == '__main__':\n    import numpy as np",
    ],
)
def test_numpy_is_not_lost_with_the_imports_around_it(mark, imports):
    assert mark(edited(("import numpy as np", imports))).total == 100


@pytest.mark.parametrize(
    "code", ["import numpy as np, pandas as pd", "if gamma:\n    import pandas as pd"]
)
def test_an_unused_import_inside_a_function_costs_nothing(mark, code):
    files = starting_with("batch_mc", code)
    files["mc.py"] += "def demo():\n    pd.DataFrame()\n"
    assert mark(files).total == 100


@pytest.mark.parametrize(
    "demo",
    ["len = 5", "for reversed in range(3): pass", "np = 3", "with open('f', 'w') as one: pass"],
)
def test_a_demo_does_not_take_away_what_the_functions_call(mark, demo):
    files = starting_with("batch_mc", "gamma *= one()")
    files["mc.py"] += f"def one():\n    return 1\n{demo}\n"
    assert mark(files).total == 100


def test_a_name_may_be_rebound_on_purpose(mark):
    files = starting_with("batch_mc", "gamma *= one * max")
    files["mc.py"] += "def one():\n    return 1\none = one()\nmax = 1\n"
    assert mark(files).total == 100


def test_names_from_numpy_1_still_work(mark):
    assert mark(edited(("np.nan", "np.NaN"))).total == 100


def test_syntax_of_a_newer_python_is_marked_or_flagged(mark):
    marked = mark(starting_with("td_error", 'f"{dict(a=1)["a"]}"'))
    assert marked.total == 100 or [flag.key for flag in marked.result.flags] == [
        "load.newer_syntax"
    ]


def test_endless_top_level_lines_are_given_up_on_and_flagged(mark):
    files = solution_files()
    files["mc.py"] += "def simulate():\n    while True: pass\n" + "zeros = simulate()\n" * 9
    marked = mark(files)
    assert (marked.total, [flag.key for flag in marked.result.flags]) == (100, ["load.gave_up"])


def test_thousands_of_needed_statements_are_no_trouble(mark):
    files = starting_with("batch_mc", "gamma *= x5000")
    files["mc.py"] += "x0 = 1\n" + "".join(f"x{n + 1} = x{n}\n" for n in range(5000))
    assert mark(files).total == 100


@pytest.mark.parametrize(
    "line",
    [
        "!pip install numpy \\\n  pandas",
        "% matplotlib inline",
        "!echo it's (",
        "print('hello'",
        "%time x = 1",
        "%pip install x\nx = (5\n%len('ab'))",
    ],
)
def test_one_odd_line_does_not_cost_a_notebook_its_imports(mark, line):
    first, *rest = cells()
    assert mark([f"{line}\n{first}", *rest]).total == 100


def test_a_used_import_beyond_numpy_is_explained(mark):
    marked = mark(starting_with("batch_mc", "import yaml; yaml.dump(1)"))
    assert marked.total == 90 and "only the standard library, NumPy" in marked.page


def test_a_syntax_error_costs_only_its_module(mark):
    files = edited(("return float(", "return float（"))
    line = files["td0.py"].split("float（")[0].count("\n") + 1
    marked = mark(files)
    assert marked.total == 80
    assert f"td0.py:{line} has a full-width character" in marked.page
    assert marked.page.count("full-width") == 1


@pytest.mark.parametrize(
    ("change", "sentence"),
    [
        (("def batch_mc", "def batchMC"), "defines batchMC"),
        (("    return V, P_hat, R_hat", ""), "is a `return` missing?"),
        (
            ("return V, P_hat, R_hat", "return V"),
            "It should return (V, P_hat, R_hat), in that order",
        ),
        (("return V, P_hat, R_hat", "return V[:, None], P_hat, R_hat"), "an array of shape (1, 1)"),
        (("return V, n_sweeps", "return dict(enumerate(V)), n_sweeps"), "it is a dict"),
        (
            ("def batch_mc(episodes: list[Episode], n_states: int,", "def batch_mc(episodes,"),
            "Keep it as it was given: batch_mc(episodes, n_states, gamma=1.0)",
        ),
        (("raise RuntimeError", "raise ValueError"), "so it should raise RuntimeError"),
    ],
)
def test_slips_of_form_get_a_plain_sentence_and_no_diagnosis(mark, change, sentence):
    marked = mark(edited(change))
    assert sentence in marked.page and marked.result.mistakes == []


def test_a_module_too_big_to_parse_is_flagged_rather_than_just_given_0(mark):
    files = solution_files()
    files["td0.py"] += "a=[1,2]\n" * 120_000
    marked = mark(files)
    assert (marked.total, [flag.key for flag in marked.result.flags]) == (80, ["load.too_big"])


def test_work_is_marked_rather_than_the_stub_beside_it(mark):
    whole = "\n".join(solution_files().values())
    for work in ({"作业3.py": whole}, {f"done/{n}": t for n, t in solution_files().items()}):
        marked = mark(stub_files("en") | work)
        assert (marked.total, marked.result.flags) == (100, [])
        assert marked.result.files == sorted(work)


def test_of_two_finished_versions_the_named_module_wins_and_the_row_is_flagged(mark):
    marked = mark(solution_files() | {"zzz.py": WRONG_TD_ERROR})
    assert marked.total == 100
    assert [flag.values["ignored"] for flag in marked.result.flags] == ["zzz.py:1"]


def test_a_later_copy_of_a_module_wins(mark):
    files = solution_files()
    files["td0-2.py"], files["td0.py"] = files["td0.py"], WRONG_TD_ERROR
    assert mark(files).total == 100


@pytest.mark.parametrize(
    "extra",
    [
        "%pip install something\n!ls\nfiles = !ls\nnp.zeros?",
        "%%bash\nrm -r things",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "gamma = 0.1\nepisodes = []\nfor alpha in (1, 2):\n    V = batch_mc(episodes, 2)",
        "td_error = td_error(np.zeros(1), (0, 1, None), 1)",
        "def half_typed(:",
        without_solutions(function_source("td_error", "en"), "en"),
        function_source("td_error", "zh"),
    ],
)
def test_ordinary_notebook_cells_cost_nothing(mark, extra):
    marked = mark([*cells(), extra])
    assert (marked.total, marked.result.flags) == (100, [])


def test_a_cell_magic_over_a_solution_is_ignored(mark):
    assert mark([f"%%time\n{cell}" for cell in cells()]).total == 100


def test_in_a_notebook_the_last_definition_wins(mark):
    assert mark([WRONG_TD_ERROR, *cells()]).total == 100
    marked = mark([*cells(), WRONG_TD_ERROR])
    assert marked.failed == ["td_error"] and "work.ipynb[11]:1" in marked.page
