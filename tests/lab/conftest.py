from types import SimpleNamespace

import pytest

from lab.lab_support import run_lab


@pytest.fixture(scope="session")
def default_lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    _, sections = run_lab(folder)
    return SimpleNamespace(sections=sections, url=(folder / "out" / "index.html").as_uri())
