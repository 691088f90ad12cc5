"""Find the class inside a source, and tell which tool laid it out."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from mctd.instructor.intake.distinct import kept_apart
from mctd.instructor.intake.entry import Download, Entry, Part
from mctd.instructor.intake.layouts import (
    blackboard,
    brightspace,
    canvas,
    gradescope,
    moodle,
    nbgrader,
    plain,
)
from mctd.instructor.intake.names import module_of, student_numbers
from mctd.instructor.intake.reader import Reader
from mctd.instructor.intake.shelf import Shelf
from mctd.student.errors import UnusableInput
from mctd.student.message import message
from mctd.student.submission.kinds import split_kind
from mctd.student.submission.tree import disk_name

# Canvas comes last, since its names are the easiest to fit by chance.
_LMS_LAYOUTS = {
    "gradescope": gradescope.entries,
    "moodle": moodle.entries,
    "blackboard": blackboard.entries,
    "brightspace": brightspace.entries,
    "canvas": canvas.entries,
}
_MOST_WRAPPERS = 6
_MOST_EXTRAS = 4  # Helpers, notebooks and the like, beside one student's modules.
_MOST_SECTIONS = 12  # More folders than this are students, and are not opened to make sure.


def open_download(source: Path, exclude: Collection[Path] = ()) -> Download:
    """List the students in `source`. `exclude` is the run's own files, which may lie inside it."""
    if not source.exists():
        raise UnusableInput(f"{source} does not exist; give the class's folder or zip.")
    name = disk_name(source.resolve().name)
    title, kind = (name, None) if source.is_dir() else split_kind(name)
    if kind in ("module", "notebook"):
        return Download("plain", [_sole_student(title, name)], [])
    with Reader(source) as reader:
        top = Shelf.at(reader, (), {path.resolve() for path in exclude})
        download = _find_class(top, title, zipped=kind is not None)
    if not download.entries:
        raise UnusableInput(
            f"{source} holds no submission; give the download as it came,"
            " or a folder with one folder, zip, module or notebook for each student."
        )
    return Download(download.layout, kept_apart(download.entries), sorted(download.ignored))


def _find_class(shelf: Shelf, title: str, zipped: bool) -> Download:
    """Go down through lone folders and zips until there is a class, or one student's work."""
    wrappers: list[tuple[Shelf, str]] = []
    place = title
    while not (download := _recognised(shelf, place)):
        work, others = shelf.work(), plain.strangers(shelf)
        if _is_one_students(shelf, wrapped=bool(wrappers)):
            if wrappers:
                return _class_of_one(wrappers, zipped)
            return Download("plain", [_sole_student(title, f"{title}.zip" if zipped else "")], [])
        inner = shelf.enter(work[0]) if len(work) == 1 else None
        if inner and len(wrappers) < _MOST_WRAPPERS:
            wrappers.append((shelf, work[0]))
            shelf, place = inner, plain.stem(shelf, work[0])
        elif wrappers and len(others) <= 1:
            named_inside = [(shelf, name) for name in others if len(work) == 1]
            return _class_of_one(wrappers + named_inside, zipped)
        else:
            _refuse_several_classes(shelf)
            download = _with_the_rest("plain", shelf, plain.entries(shelf, work, place))
            break
    return replace(download, ignored=download.ignored + _beside(wrappers))


def _is_one_students(shelf: Shelf, wrapped: bool) -> bool:
    if shelf.route in shelf.reader.packed_by_submit:
        return True
    others = plain.strangers(shelf)
    if not wrapped:  # The instructor called this a class, so it takes more to say otherwise.
        return plain.holds_the_exercise(shelf) and not others
    has_modules = plain.holds_the_exercise(shelf) or any(map(module_of, others))
    return has_modules and len(others) <= _MOST_EXTRAS and sum(map(shelf.is_container, others)) <= 1


def _recognised(shelf: Shelf, place: str) -> Download | None:
    submitted = shelf if place == nbgrader.SUBMITTED else nbgrader.submitted_folder(shelf)
    if submitted and (found := nbgrader.entries(submitted)):
        return _with_the_rest("nbgrader", submitted, found)
    for layout, entries in _LMS_LAYOUTS.items():
        if found := entries(shelf):
            # Work that came by email is often dropped in beside the rest.
            claimed = {item for entry in found for item in entry.items}
            added = plain.entries(shelf, [n for n in shelf.work() if n not in claimed], place)
            flag = message("files.download.added", layout=layout.capitalize())
            found += [replace(entry, flags=(*entry.flags, flag)) for entry in added]
            return _with_the_rest(layout, shelf, found)
    return None


def _with_the_rest(layout: str, shelf: Shelf, entries: list[Entry]) -> Download:
    return Download(layout, entries, shelf.all_but({i for entry in entries for i in entry.items}))


def _beside(wrappers: list[tuple[Shelf, str]]) -> list[str]:
    return [path for shelf, item in wrappers for path in shelf.all_but({item})]


def _sole_student(student: str, file: str) -> Entry:
    flags = (message("files.download.sole"),)
    return Entry(student, (Part(file, ()),), ids=student_numbers(student), flags=flags)


def _class_of_one(chain: list[tuple[Shelf, str]], zipped: bool) -> Download:
    """Of the names on the way down, the student's has a student number, or else comes first."""
    numbered = [at for at, (_, item) in enumerate(chain) if _long_numbers(item)]
    # A zip's top folder is usually the zipped folder itself.
    wrapped = zipped and len(chain) > 1 and chain[1][1] in plain.strangers(chain[1][0])
    wrapped = wrapped and chain[1][0].is_container(chain[1][1])
    at = numbered[-1] if numbered else int(wrapped)
    return Download("plain", [plain.entry(*chain[at], place="")], _beside(chain[: at + 1]))


def _long_numbers(name: str) -> tuple[str, ...]:
    return tuple(number for number in student_numbers(name) if len(number) >= 6)


def _refuse_several_classes(shelf: Shelf) -> None:
    """A whole download must never be marked as one student's work."""
    work = shelf.work()
    for name in work if len(work) <= _MOST_SECTIONS else ():
        inner = shelf.enter(name)
        while inner and len(only := inner.work()) == 1 and inner.is_folder(only[0]):
            inner = inner.enter(only[0])
        if inner and not _long_numbers(name) and _is_a_class(inner):
            raise UnusableInput(
                f"{name} holds a whole class and lies beside other work;"
                " grade it by itself, with an output folder of its own."
            )


def _is_a_class(shelf: Shelf) -> bool:
    if plain.holds_the_exercise(shelf):
        return False
    if any(len(entries(shelf)) > 1 for entries in _LMS_LAYOUTS.values()):
        return True
    people = (n for n in shelf.work() if shelf.is_container(n))
    return len({_long_numbers(name) for name in people} - {()}) > 2
