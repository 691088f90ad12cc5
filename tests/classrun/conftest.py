import shutil

import pytest

from classrun.classes import NO_DISCOUNT, NO_MODEL, grade, hand_in


@pytest.fixture(scope="session")
def _graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("graded")
    hand_in(root / "source", "ada")
    hand_in(root / "source", "ben", NO_MODEL)
    hand_in(root / "source", "007", NO_DISCOUNT)
    grade(root / "source", root / "out")
    return root


@pytest.fixture
def graded(_graded_once, tmp_path):
    """A source of three students and its output folder, for a test to change."""
    shutil.copytree(_graded_once, tmp_path, dirs_exist_ok=True)
    return tmp_path / "source", tmp_path / "out"
