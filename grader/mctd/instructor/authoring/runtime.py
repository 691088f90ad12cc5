"""The students' runtime: the `mctd` package without its `instructor` folder, ready for pip."""

import json
import re
from importlib.metadata import metadata, requires
from pathlib import Path

import mctd

_PACKAGE = Path(mctd.__file__).parent
_INSTRUCTORS_ONLY = ("filelock", "openpyxl", "pyyaml", "tzdata")

_PYPROJECT = """\
[build-system]
requires = ["setuptools>=69"]
build-backend = "setuptools.build_meta"

[project]
name = "mctd"
description = "The students' runtime of the mctd exercise kit"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.scripts]
mctd = "mctd.cli:main"

[tool.setuptools]
packages = ["mctd"]
include-package-data = false
package-data = {{ mctd = ["student/**/*"] }}
"""


def student_requirements() -> list[str]:
    return [
        requirement
        for requirement in requires("mctd") or ()
        if "extra ==" not in requirement
        and re.split(r"[^\w-]", requirement)[0].lower() not in _INSTRUCTORS_ONLY
    ]


def runtime_files() -> dict[str, bytes]:
    """Chosen by an allowlist, so that nothing new can reach students by being forgotten."""
    paths = [*_PACKAGE.glob("*.py"), *(_PACKAGE / "student").rglob("*")]
    files = {
        f"mctd/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes()
        for path in sorted(paths)
        if path.suffix in (".py", ".json", ".jsonl", ".toml", ".html", ".css", ".js")
    }
    pyproject = _PYPROJECT.format(
        version=mctd.__version__,
        python=metadata("mctd")["Requires-Python"],
        dependencies=json.dumps(student_requirements(), indent=4),
    )
    return files | {"pyproject.toml": pyproject.encode()}
