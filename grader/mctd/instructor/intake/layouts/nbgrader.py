"""An nbgrader course's `submitted/` folder: `<student>/mctd/`, with a `timestamp.txt`."""

from mctd.instructor.intake.entry import Entry
from mctd.instructor.intake.shelf import Shelf
from mctd.instructor.intake.times import iso_time
from mctd.student.errors import UnusableInput
from mctd.student.message import message

SUBMITTED = "submitted"
_ASSIGNMENT = "mctd"


def submitted_folder(course: Shelf) -> Shelf | None:
    """None when this is no course."""
    submitted = course.enter(SUBMITTED)
    if submitted and entries(submitted):
        return submitted
    source = course.enter("source") if course.is_folder("source") else None
    if "nbgrader_config.py" in course.items or (source and source.is_folder(_ASSIGNMENT)):
        raise UnusableInput(
            f"this nbgrader course has no {SUBMITTED}/<student>/{_ASSIGNMENT}/ folder;"
            f" run `nbgrader collect {_ASSIGNMENT}` first."
        )
    return None


def entries(submitted: Shelf) -> list[Entry]:
    students = {
        name: submitted.enter(name) for name in submitted.work() if submitted.is_folder(name)
    }
    return [
        _entry(name, folder)
        for name, folder in students.items()
        if folder and _ASSIGNMENT in folder.items
    ]


def _entry(student: str, folder: Shelf) -> Entry:
    work = folder.enter(_ASSIGNMENT)
    stamp = work.note("timestamp.txt").strip() if work else ""
    time = iso_time(stamp)
    flags = (message("files.download.bad_time", time=stamp[:60]),) if stamp and not time else ()
    parts = (folder.part(_ASSIGNMENT),)
    return Entry(student, parts, submitted_at=time, flags=flags, items=(student,))
