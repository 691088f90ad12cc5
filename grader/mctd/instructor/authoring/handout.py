"""What students get: the stubs, the notebook, the tests and the runtime."""

from pathlib import Path

from mctd.instructor.authoring.notebook import student_notebook
from mctd.instructor.authoring.runtime import runtime_files
from mctd.instructor.authoring.stubs import stub_files
from mctd.instructor.language import instructor_texts
from mctd.instructor.marker import preflight
from mctd.student.contract import FUNCTIONS
from mctd.student.errors import UnusableInput
from mctd.student.language import HANDOUT_LANGUAGE_FILE
from mctd.student.rubric import POINTS
from mctd.student.saving import save

_PYTEST_INI = """\
[pytest]
testpaths = tests
addopts = --tb=short -m "not explore"
markers = explore: try the invariants on fresh cases from Hypothesis
"""

_TESTS = '''\
"""The checks of `mctd check`, as pytest tests. Try `pytest -k td_error`, or `pytest --pdb`."""

from pathlib import Path

import pytest

from mctd.student.testing import EVERY_CHECK, EVERY_LAW, Work

work = Work(Path(__file__).parent.parent)


@pytest.mark.parametrize(("function", "check"), EVERY_CHECK)
def test_check(function, check):
    __tracebackhide__ = True
    work.check(function, check)


@pytest.mark.explore
@pytest.mark.parametrize(("function", "check"), EVERY_LAW)
def test_on_fresh_cases(function, check):
    __tracebackhide__ = True
    work.explore(function, check)
'''


def write_handout(folder: Path, lang: str) -> None:
    table = "\n".join(
        f"| `exercises/{function.module}.py` | `{name}` | {POINTS[name]} |"
        for name, function in FUNCTIONS.items()
    )
    texts = {f"exercises/{name}": text for name, text in stub_files(lang).items()} | {
        "README.md": instructor_texts(lang)("handout.readme", table=table),
        "mctd.ipynb": student_notebook(lang),
        "pytest.ini": _PYTEST_INI,
        "tests/test_checks.py": _TESTS,
        HANDOUT_LANGUAGE_FILE: f"{lang}\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"runtime/{name}": data for name, data in runtime_files().items()}
    # Another file might be a student's work, or something that students must not get.
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not name.startswith(".git/") and files.get(name) != path.read_bytes():
            raise UnusableInput(f"{folder} already holds {name}; give --out a new or empty folder.")
    preflight()
    for name, data in files.items():
        save(folder / name, data)
