"""What many tests need: the real command, and the solutions as a student's files."""

import os
import subprocess
import sys
from pathlib import Path

from mctd.student.contract import MODULES

ROOT = Path(__file__).parent.parent


def mctd(*args, cwd=None, env=None):
    return subprocess.run(
        [sys.executable, "-m", "mctd", *map(str, args)],
        cwd=cwd,
        env=os.environ | {"LC_ALL": "C.UTF-8", "COLUMNS": "80"} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=600,
    )


def solution_files():
    return {f"{m}.py": (ROOT / "solutions" / f"{m}.py").read_text("utf-8") for m in MODULES}
