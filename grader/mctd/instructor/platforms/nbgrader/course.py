"""Add the assignment to a course. Nothing that is already there is changed."""

import re
from pathlib import Path

from mctd.instructor.authoring.notebook import source_notebook
from mctd.instructor.language import instructor_texts
from mctd.instructor.platforms.nbgrader import ASSIGNMENT, NOTEBOOK
from mctd.student.errors import UnusableInput
from mctd.student.saving import save


def add_assignment(course: Path, lang: str) -> str:
    """Returns what to tell the instructor."""
    say = instructor_texts(lang)
    notebook, config = course / "source" / ASSIGNMENT / NOTEBOOK, course / "nbgrader_config.py"
    wanted = source_notebook(lang).encode()
    settings = Path(__file__).with_name("settings.txt").read_text(encoding="utf-8")
    if not notebook.exists():
        save(notebook, wanted)
    elif notebook.read_bytes() != wanted:
        raise UnusableInput(say("platforms.course.differs", path=notebook))
    lines = [say("platforms.course.notebook", path=notebook)]
    if not config.exists():
        save(config, f"c = get_config()\n\n{_course_id_line(course)}{settings}".encode())
        lines.append(say("platforms.course.config", path=config))
    elif b"mend_cells" not in config.read_bytes():
        lines += [say("platforms.course.add_settings", path=config), "", settings]
    return "\n".join([*lines, say("platforms.course.next", course=course)])


def _course_id_line(course: Path) -> str:
    """A course that is already running has its id from a system-wide config, and keeps it."""
    if (course / "gradebook.db").exists():
        return ""
    course_id = re.sub(r"\W+", "-", course.resolve().name).strip("-") or ASSIGNMENT
    return f'c.CourseDirectory.course_id = "{course_id}"\n\n'
