"""The students that a table lists."""

import re
from collections.abc import Collection

from msgspec import Struct, structs

from mctd.instructor.gradebooks.cells import has_lost_digits, id_in, tidy
from mctd.instructor.gradebooks.headings import (
    ID_ROLES,
    NAME_ROLES,
    Role,
    columns_with,
    letters,
)
from mctd.instructor.gradebooks.names import is_chinese
from mctd.instructor.gradebooks.table import Table

_SUMMARY = re.compile(
    r"(grand)?totals?|sum|average|mean|median|count|pointspossible"
    r"|合计|总计|平均[分值]?|总?人数\d*|共\d+人"
)


class Person(Struct, frozen=True):
    id: str  # The name, on a roster that has no ids.
    name: str
    ids: tuple[str, ...]  # Every number, login and address, the main one first.
    rows: tuple[int, ...] = ()


class Identity(Struct, frozen=True):
    """The columns that say who a row is."""

    ids: list[int]  # The main one first.
    names: list[int]  # One full name, or its parts.

    def keyed_by(self, column: int) -> "Identity":
        return Identity(list(dict.fromkeys([column, *self.ids])), self.names)


def identity_columns(table: Table, among: Collection[int] | None = None) -> Identity:
    headings = [
        heading if among is None or column in among else ""
        for column, heading in enumerate(table.headings)
    ]
    known = [letters(headings[column]) for column in columns_with(headings, *ID_ROLES, *NAME_ROLES)]
    if twice := next((heading for heading in known if known.count(heading) > 1), None):
        raise table.refusal(
            f'two columns are headed "{twice}"; list the students in one column', table.top
        )
    if "student" in known and not columns_with(headings, Role.ID):
        column = [*map(letters, headings)].index("student")
        if len(columns_with(headings, *NAME_ROLES)) > 1 or _mostly_numbered(table, column):
            headings[column] = "id"  # As in `grades.csv`.
    ids = columns_with(headings, *ID_ROLES)
    full, given, family = (columns_with(headings, role)[:1] for role in NAME_ROLES)
    # Beside a given name alone, "Name" is the family name.
    return Identity(ids, given + (family or full) if given else full or family)


def _mostly_numbered(table: Table, column: int) -> bool:
    numbered = [bool(re.search(r"\d", row[column])) for _, row in table.body()]
    return 2 * sum(numbered) > len(numbered)


def people_in(table: Table, identity: Identity, numbered: bool = False) -> list[Person]:
    """`numbered` keeps only the number in the main id, as in Moodle's `Participant 70412`."""
    people: dict[str | int, Person] = {}
    for index, row in table.body():
        ids = [id_in(row[column]) for column in identity.ids]
        name = _joined([tidy(row[column]) for column in identity.names])
        if not _is_student(row, ids, name) or row == table.headings:
            continue
        if ids and has_lost_digits(ids[0]):
            raise table.refusal(
                f'a spreadsheet rounded the id to "{ids[0]}"; export the file again, or format '
                "that column as text and put the full ids back",
                index,
            )
        if numbered:
            ids[0] = re.sub(r"\D", "", ids[0])
        ids = [each for each in ids if letters(each) and not has_lost_digits(each)]
        person = Person(ids[0] if ids else name, name, tuple(dict.fromkeys(ids)), (index,))
        key = person.id.casefold() if ids else index
        if earlier := people.get(key):
            if (earlier.name, earlier.ids) != (person.name, person.ids):
                raise table.refusal(
                    f'the id "{person.id}" is also in row {earlier.rows[0] + 1}, for somebody '
                    "else; correct one of them",
                    index,
                )
            person = structs.replace(earlier, rows=(*earlier.rows, index))
        people[key] = person
    if not people:
        raise table.refusal("no students are listed below the headings; export the file again")
    return list(people.values())


def _is_student(row: list[str], ids: list[str], name: str) -> bool:
    """Not a totals row, a row of remarks on the headings, or a line for a signature."""
    who = [each for each in (*ids, name) if letters(each)]
    first = next(filter(None, map(str.strip, row)))
    return (
        bool(who)
        and not (len(who) == 1 and re.search("[:：]", who[0]))
        and not all(re.fullmatch(r"[(（\[].*[)）\]]", each) for each in who)
        and not (_SUMMARY.fullmatch(letters(first)) and not (name and any(ids)))
    )


def _joined(parts: list[str]) -> str:
    """A given and a family name, in the order of their script."""
    if all(map(is_chinese, parts)):
        return "".join(reversed(parts))
    return " ".join(filter(None, parts))
