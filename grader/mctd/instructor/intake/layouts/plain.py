"""A folder, zip, module or notebook for each student, under a name that somebody chose."""

import re

from msgspec.structs import replace

from mctd.instructor.intake.entry import Entry
from mctd.instructor.intake.names import module_of, student_numbers, without_numbers
from mctd.instructor.intake.shelf import Shelf
from mctd.student.message import message
from mctd.student.submission.kinds import kind_of, split_kind

# What one student's own folder holds beside the modules. No student goes by these names.
_ORDINARY = re.compile(
    r"exercises|runtime|tests?|mctd|mctd-submission|__init__|conftest|src|code|代码|venv|env"
    r"|lab|docs?|data|figures?|images?|plots?|report|write-?up|requirements|(实验)?报告",
    re.I,
)


def entries(shelf: Shelf, names: list[str], place: str) -> list[Entry]:
    """`place` is the name of the folder or zip that holds them."""
    loose = _loose_modules(shelf, names)
    found = [entry(shelf, name, place) for name in _hand_ins(shelf, names) if name not in loose]
    if loose:
        parts = tuple(shelf.part(name) for name in loose)
        flag = message("files.download.loose", files=", ".join(loose))
        found.append(Entry(place, parts, flags=(flag,), items=tuple(loose)))
    return found


def entry(shelf: Shelf, item: str, place: str) -> Entry:
    student = stem(shelf, item)
    found = Entry(student, (shelf.part(item),), items=(item,))
    # GitHub Classroom clones `<assignment>-<login>` into `<assignment>-submissions`.
    assignment = place.removesuffix("submissions")
    if place.endswith("-submissions") and student.startswith(assignment):
        return replace(found, ids=(student.removeprefix(assignment),))
    numbers = student_numbers(student)
    return replace(found, ids=numbers, name=without_numbers(student) if numbers else "")


def stem(shelf: Shelf, item: str) -> str:
    return item if shelf.is_folder(item) else split_kind(item)[0].strip() or item


def strangers(shelf: Shelf) -> list[str]:
    """What here could be a student in its own right, rather than a part of one's work."""
    loose = _loose_modules(shelf, shelf.work())
    names = (name for name in _hand_ins(shelf, shelf.work()) if name not in loose)
    return [name for name in names if not _ORDINARY.fullmatch(stem(shelf, name))]


def holds_the_exercise(shelf: Shelf) -> bool:
    """Whether the modules, or the handout's own folders, lie right here."""
    handout = shelf.is_folder("exercises") and bool({"runtime", "mctd.ipynb"} & shelf.items.keys())
    return handout or bool(_loose_modules(shelf, shelf.work()))


def _loose_modules(shelf: Shelf, names: list[str]) -> list[str]:
    """One such file could be the work of a student called MC. Two different ones could not."""
    modules = {name: module for name in names if (module := module_of(name))}
    return list(modules) if len(set(modules.values())) > 1 else []


def _hand_ins(shelf: Shelf, names: list[str]) -> list[str]:
    """Less a report that lies beside its author's code, as `alice.pdf` beside `alice.zip`."""
    code = {name for name in names if shelf.is_folder(name) or kind_of(name) != "other"}
    authors = {stem(shelf, name) for name in code}
    return [name for name in names if name in code or stem(shelf, name) not in authors]
