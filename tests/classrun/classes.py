"""Small classes on disk, and what a run leaves behind."""

import csv

from support import mctd, solution_files


def hand_in(source, student, files=None):
    """Right work that is like nobody else's, with `files` in the place of some modules."""
    folder = source / student
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (solution_files() | (files or {})).items():
        (folder / name).write_text(f"{text}\n# {student!r}\n", "utf-8")
    return folder


def redefined(module, function, code):
    rest = solution_files()[module].replace(f"def {function}(", "def unused(")
    return {module: f"{rest}\n\n{code}"}


# Worth 80: nothing builds on this function.
NO_MODEL = {
    "certainty_equivalence.py": "def certainty_equivalence(episodes, n_states, gamma=1.0):\n"
    "    return 1 / 0\n"
}
NO_DISCOUNT = redefined(
    "td0.py",
    "td_error",
    "def td_error(V, transition, gamma):\n"
    "    s, r, s_next = transition\n"
    "    return r + (0 if s_next is None else V[s_next]) - V[s]\n",
)


def grade(source, out, *options, **how):
    done = mctd("grade", source, "--out", out, *options, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def contents(out):
    return {str(p.relative_to(out)): p.read_bytes() for p in out.rglob("*") if p.is_file()}


def write(path, text):
    path.write_text(text, "utf-8")
    return path
