"""One run of `mctd grade`, from its options to a finished output folder."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from mctd.instructor.classrun import sheets
from mctd.instructor.classrun.choices import choose
from mctd.instructor.classrun.desk import Desk, Graded
from mctd.instructor.classrun.folder import (
    BUNDLE,
    FEEDBACK,
    GRADES,
    OVERVIEW,
    POLICY,
    WORKBOOK,
    OutputFolder,
    digest,
)
from mctd.instructor.classrun.pages import page_path, remove_other_pages
from mctd.instructor.classrun.policy import Policy, read_policy
from mctd.instructor.classrun.pool import work_through
from mctd.instructor.classrun.publish import ClassFile, publish
from mctd.instructor.classrun.render import class_page
from mctd.instructor.classrun.rows import Row, absent_row
from mctd.instructor.classrun.seats import Seat, Seating, seat_class
from mctd.instructor.classrun.settings import Settings
from mctd.instructor.classrun.store import Choices, Store
from mctd.instructor.gradebooks import read_roster, write_feedback_bundle
from mctd.instructor.intake import Download, Entry, open_download
from mctd.instructor.language import instructor_texts
from mctd.student.errors import GraderFault, UnusableInput
from mctd.student.judge.launcher import Confinement
from mctd.student.language import default_language
from mctd.student.result import Result

# Given the number of submissions, it opens a display and gives the call that counts one off.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


class Request(Struct, frozen=True):
    source: Path
    out: Path
    jobs: int = 1
    policy: Path | None = None
    roster: Path | None = None
    column: str | None = None
    forget: bool = False
    lang: str | None = None
    reveal: bool = False
    unconfined: bool = False


class Finished(NamedTuple):
    entry: Entry
    row: Row  # Its `marks` by function, `automatic`, `penalty`, `override` and `total`.
    result: Result | None  # None when the work could not be marked.
    feedback: Path


class ClassRun(Struct, frozen=True):
    folder: OutputFolder
    settings: Settings
    choices: Choices
    layout: str
    graded: list[Graded]
    gradebook: str | None  # The filled copy's name in the folder.
    warnings: list[str]
    lapsed: dict[str, float]  # The last run's overrides that this run does not have.

    @property
    def rows(self) -> list[Row]:
        return [graded.row for graded in self.graded]

    def finished(self) -> Iterator[Finished]:
        """Each student who handed in, with the whole result, loaded one at a time."""
        store = Store(self.folder)
        for graded in self.graded:
            seat = graded.row.seat
            if seat.entry:
                result = store.result(seat.stem, graded.key) if graded.key else None
                feedback = page_path(self.folder, FEEDBACK, seat.stem)
                yield Finished(seat.entry, graded.row, result, feedback)


@contextmanager
def grade_class(request: Request, progress: Progress) -> Iterator[ClassRun]:
    """Grade the class and write every file. The folder stays locked until the block ends."""
    folder = OutputFolder(request.out)
    folder.refuse_to_clobber(request.source)
    with folder.locked():
        yield _run(request, folder, progress)


def _run(request: Request, folder: OutputFolder, progress: Progress) -> ClassRun:
    out, store = folder.path, Store(folder)
    state = store.state()
    last = Choices() if request.forget else state.choices
    choices = choose(out, last, request.policy, request.roster, request.column)
    policy = read_policy(out / choices.policy) if choices.policy else Policy()
    if choices.roster in (GRADES, WORKBOOK, *state.files):
        raise UnusableInput(f"This run would write over {out / choices.roster}; move it elsewhere.")
    roster = read_roster(out / choices.roster, choices.column) if choices.roster else None
    own_files = [out / path for path in (".", choices.policy, choices.roster) if path]
    download = open_download(request.source, exclude=own_files)
    matching = roster.match(download.entries) if roster else None
    seating = seat_class(download.entries, matching, policy)
    lang = request.lang or policy.language or default_language()
    confinement: Confinement = "none" if request.unconfined else "landlock"
    settings = Settings(request.source, policy, lang, request.reveal, confinement)
    state.choices = choices
    store.save_state(state)

    graded = _grade(seating.seats, settings, folder, request.jobs, progress)

    rows = [each.row for each in graded]
    warnings = _warnings(settings, download, seating, choices, out)
    files, gradebook = {}, None
    if roster and matching:
        totals = {row.seat.student: row.total for row in rows}
        # An absent student may have an override.
        everyone = structs.replace(matching, person_of=matching.person_of | seating.absent)
        filled = roster.filled(everyone, totals, policy.maximum, lang)
        gradebook = filled.file_name
        files[gradebook] = ClassFile(digest(filled.data), lambda file: file.write(filled.data))
        warnings += filled.warnings
    publish(folder, state, _class_files(graded, warnings, download, settings, folder) | files)
    overrides = {row.seat.student: row.override for row in rows if row.override is not None}
    lapsed = {
        student: mark for student, mark in state.overrides.items() if student not in overrides
    }
    state.overrides = overrides
    store.save_state(state)
    return ClassRun(folder, settings, choices, download.layout, graded, gradebook, warnings, lapsed)


def _grade(
    seats: list[Seat], settings: Settings, folder: OutputFolder, jobs: int, progress: Progress
) -> list[Graded]:
    present = [seat for seat in seats if seat.entry]
    desk, done = Desk(settings, folder), {}
    with progress(len(present)) as step, closing(work_through(present, desk, jobs)) as outcomes:
        for seat, outcome in outcomes:
            if isinstance(outcome, GraderFault):
                outcome = desk.give_up(seat, str(outcome))
            done[seat.student] = outcome
            step()
    remove_other_pages(folder, {seat.stem for seat in present})
    return [
        done[seat.student] if seat.entry else Graded(absent_row(seat, settings.lang))
        for seat in seats
    ]


def _class_files(
    graded: list[Graded],
    warnings: list[str],
    download: Download,
    settings: Settings,
    folder: OutputFolder,
) -> dict[str, ClassFile]:
    rows = [each.row for each in graded]
    table = digest(settings.showing_digest(), repr(rows))
    seats = (row.seat for row in rows)
    pages = ((seat.entry, page_path(folder, FEEDBACK, seat.stem)) for seat in seats if seat.entry)
    return {
        GRADES: ClassFile(table, partial(sheets.write_csv, rows=rows)),
        WORKBOOK: ClassFile(table, partial(sheets.write_workbook, rows=rows)),
        OVERVIEW: ClassFile(
            digest(table, repr(warnings)),
            lambda file: file.write(class_page(rows, warnings, settings).encode(errors="replace")),
        ),
        BUNDLE: ClassFile(
            digest(table, download.layout, [each.page for each in graded]),
            lambda file: write_feedback_bundle(file, download.layout, pages),
        ),
    }


def _warnings(
    settings: Settings, download: Download, seating: Seating, choices: Choices, out: Path
) -> list[str]:
    """What concerns the whole run rather than one student."""
    say, policy = instructor_texts(settings.lang), settings.policy
    minds_time = policy.due or policy.late.applies
    found = {
        "ignored": ", ".join(download.ignored),
        "extensions": ", ".join(seating.unused_extensions),
        # Canvas gives no times, but marks what is late.
        "undated": download.layout != "canvas" and minds_time and seating.undated,
        "maximum": policy.maximum != 100 and policy.maximum,
        "other_policy": choices.policy != POLICY and (out / POLICY).is_file() and POLICY,
        "reveal": settings.reveal,
        "unconfined": settings.confinement == "none",
    }
    return [say(f"classrun.warning.{key}", what=what) for key, what in found.items() if what]
