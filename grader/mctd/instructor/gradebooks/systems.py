"""How Canvas, Moodle, Blackboard, Brightspace and a plain roster each lay out their grades."""

import re

from msgspec import Struct

from mctd.instructor.gradebooks.cells import number_in, tidy
from mctd.instructor.gradebooks.columns import (
    KIT,
    Column,
    choose_column,
    same_title,
    states_maximum,
)
from mctd.instructor.gradebooks.headings import NAME_ROLES, Role, columns_with, letters, role_of
from mctd.instructor.gradebooks.people import Identity, Person, identity_columns, people_in
from mctd.instructor.gradebooks.table import Table


class Gradebook(Struct, frozen=True):
    lms: str | None  # None for a plain roster.
    identity: Identity
    people: list[Person]
    column: Column
    imported: list[int] | None = None  # The columns to upload, if that is not all of them.
    locked: frozenset[int] = frozenset()  # Rows whose grade the LMS will not change.
    dummies: tuple[str, ...] = ()  # The names of accounts from which nobody expects work.


def recognise(table: Table, wanted: str | None) -> Gradebook:
    for reader in (_canvas, _blackboard, _brightspace, _moodle):
        if gradebook := reader(table, wanted):
            return gradebook
    return _plain(table, wanted)


_CANVAS_ASSIGNMENT = re.compile(r"(.+?)(?: \((\d+)\))?")  # No id in a column added by hand.
_CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")


def _canvas(table: Table, wanted: str | None) -> Gradebook | None:
    headings = [letters(heading) for heading in table.headings]
    maximums = next((row for _, row in table.body() if states_maximum(row)), None)
    if not {"id", "section"} <= set(headings) or not (maximums or "sisloginid" in headings):
        return None
    section = headings.index("section")
    if headings[0] not in ("student", "lastname") or headings.index("id") > section:
        raise table.refusal(
            "Canvas imports only a file that starts with its own columns, from Student to "
            "Section; export the gradebook again"
        )
    if maximums is None:
        raise table.refusal('the "Points Possible" row is missing; export the gradebook again')
    identity = identity_columns(table, among=range(section))
    columns = [
        Column(index, title[1], title[2] or "", maximums[index])
        for index, title in _titles(table, _CANVAS_ASSIGNMENT)
        if (title[2] or number_in(maximums[index])) and not _CANVAS_TOTAL.search(title[1])
    ]
    people = people_in(table, identity)
    column = choose_column(table, columns, wanted)
    return Gradebook("canvas", identity, people, column, dummies=("Student, Test", "Test Student"))


# The words are translated. A calculated column has more of them before its number: "up to 250".
_BLACKBOARD_COLUMN = re.compile(r"(.*?) ?\[[^\[:：]+[:：] ?(\D*)([\d.,]+) ?([^\[]*)\] ?\|(\d+)")
_BLACKBOARD_NOT_POINTS = {"percentage", "letter", "text", "completeincomplete", "百分比", "文本"}


def _blackboard(table: Table, wanted: str | None) -> Gradebook | None:
    titles = _titles(table, _BLACKBOARD_COLUMN)
    if not titles:
        return None
    usernames = columns_with(table.headings, Role.LOGIN)
    if not usernames:
        raise table.refusal('Blackboard needs the "Username" column; download the grades again')
    identity = identity_columns(table).keyed_by(usernames[0])
    columns = [
        Column(index, title[1], title[5], title[3], letters(title[4]) not in _BLACKBOARD_NOT_POINTS)
        for index, title in titles
        if not title[2]
    ]
    column = choose_column(table, columns, wanted)
    if not column.in_points:
        raise table.refusal(
            f'"{column.title}" does not show points; set its primary display to Score in '
            "Blackboard, and download the grades again"
        )
    return Gradebook("blackboard", identity, people_in(table, identity), column)


_BRIGHTSPACE_ITEM = re.compile(r"(.*) Points Grade(?: ?<.*?MaxPoints:([\d.,]+).*>)?", re.I)


def _brightspace(table: Table, wanted: str | None) -> Gradebook | None:
    headings = [letters(heading) for heading in table.headings]
    items = _titles(table, _BRIGHTSPACE_ITEM)
    if "endoflineindicator" not in headings and not items:
        return None
    if not {"orgdefinedid", "username"} & set(headings):
        raise table.refusal(
            "Brightspace needs OrgDefinedId or Username; export the grades again with a key field"
        )
    if "endoflineindicator" not in headings:
        raise table.refusal('Brightspace needs "End-of-Line Indicator"; export the grades again')
    identity = identity_columns(table)
    columns = [Column(index, title[1], maximum=title[2]) for index, title in items]
    column = choose_column(table, columns, wanted)
    # Its import wants no names or addresses, and the indicator last.
    last = headings.index("endoflineindicator")
    left_out = {last, *columns_with(table.headings, *NAME_ROLES, Role.EMAIL)}
    imported = [*(index for index in range(len(headings)) if index not in left_out), last]
    return Gradebook("brightspace", identity, people_in(table, identity), column, imported)


_MOODLE_PARTICIPANT = re.compile(
    r"(participant|[参參][与與加][者人]|teilnehmer/in|participante) ?\d+", re.I
)
_MOODLE_NO = {"no", "nein", "non", "否"}


def _moodle(table: Table, wanted: str | None) -> Gradebook | None:
    limits = columns_with(table.headings, Role.MAXIMUM, Role.SCALE)
    identifiers = (
        (row, column)
        for column in columns_with(table.headings, Role.ID)
        for _, row in table.body()
        if _MOODLE_PARTICIPANT.fullmatch(row[column].strip())
    )
    if not limits or not (found := next(identifiers, None)):
        return None
    first_row, participant = found
    if role_of(table.headings[limits[0]]) is Role.SCALE:
        raise table.refusal(
            "the assignment is graded on a scale; set its grade type to Point in Moodle, "
            "and download the worksheet again"
        )
    # Moodle has several words for a grade in some languages, but always puts it here.
    grade = limits[0] - 1
    if "grade" in (headings := [letters(heading) for heading in table.headings]):
        grade = headings.index("grade")
    identity = identity_columns(table).keyed_by(participant)
    locked = frozenset(
        index
        for changeable in columns_with(table.headings, Role.CHANGEABLE)
        for index, row in table.body()
        if letters(row[changeable]) in _MOODLE_NO
    )
    # A worksheet is for one assignment, so there is nothing for --column to choose.
    column = Column(grade, tidy(table.headings[grade]), maximum=first_row[limits[0]])
    people = people_in(table, identity, numbered=True)
    return Gradebook("moodle", identity, people, column, locked=locked)


def _plain(table: Table, wanted: str | None) -> Gradebook:
    identity = identity_columns(table)
    title = wanted or KIT
    found = [index for index, heading in enumerate(table.headings) if same_title(title, heading)]
    if len(found) > 1:
        raise table.refusal(f'several columns are titled "{title}"; rename all but one')
    if found and found[0] in identity.ids + identity.names:
        raise table.refusal(f'"{title}" says who a student is; give --column another title')
    unused = len(table.headings)
    while not any(row[unused - 1].strip() for row in table.rows[table.top :]):
        unused -= 1
    column = Column(found[0], table.headings[found[0]]) if found else Column(unused, title)
    return Gradebook(None, identity, people_in(table, identity), column)


def _titles(table: Table, pattern: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
    matches = (pattern.fullmatch(tidy(heading)) for heading in table.headings)
    return [(index, match) for index, match in enumerate(matches) if match]
