"""A roster: read from a file, matched to submissions, and written again with the marks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from mctd.instructor.gradebooks.cells import decimal_mark, id_in, inert, number_in, rounded, spelt
from mctd.instructor.gradebooks.delimited import Style, read_delimited, write_delimited
from mctd.instructor.gradebooks.headings import NAME_ROLES, columns_with, letters
from mctd.instructor.gradebooks.matching import Matching, match
from mctd.instructor.gradebooks.systems import Gradebook, recognise
from mctd.instructor.gradebooks.table import Table
from mctd.instructor.intake import Entry
from mctd.instructor.language import instructor_texts
from mctd.student.errors import UnusableInput

if TYPE_CHECKING:
    from mctd.instructor.gradebooks.workbook import Workbook

MAX_FILE_MB = 50
_EXCUSED = {"ex", "excused", "exempt", "exempted", "na", "免修", "免考", "免除", "豁免"}
_NAMED_IN_A_WARNING = 10


class FilledGradebook(Struct, frozen=True):
    file_name: str
    data: bytes
    warnings: list[str]


class Roster(Struct, frozen=True):
    table: Table
    form: "Style | Workbook"
    gradebook: Gradebook
    out_of: float | None  # The column's maximum, where it has one.

    def match(self, entries: Iterable[Entry]) -> Matching:
        matching = match(self.gradebook.people, list(entries), self.gradebook.lms)
        absent = [each for each in matching.absent if each.name not in self.gradebook.dummies]
        return structs.replace(matching, absent=absent)

    def filled(
        self,
        matching: Matching,
        totals: Mapping[str, float | None],
        maximum: float,
        lang: str = "en",
    ) -> FilledGradebook:
        """A copy with `totals`, which are out of `maximum`, in this assignment's column."""
        concerns: defaultdict[str, list[str]] = defaultdict(list)
        for student, doubt in matching.doubts.items():
            concerns[doubt].append(student)
        marks: dict[int, float] = {}
        # An absent student has a total only when the instructor has set one.
        absent = {person.id: person for person in matching.absent}
        for student, person in (matching.person_of | absent).items():
            if (total := totals.get(student)) is not None:
                for row in person.rows:
                    mark, concern = self._mark(row, total, maximum)
                    if mark is not None:
                        marks[row] = mark
                    if concern:
                        concerns[concern].append(student)
        file_name, data = self._written(marks, matching)
        return FilledGradebook(file_name, data, self._warnings(concerns, lang))

    def _mark(self, row: int, total: float, maximum: float) -> tuple[float | None, str | None]:
        """What to write in a row, if anything, and what the instructor should know of it."""
        cells, column = self.table.rows[row], self.gradebook.column.index
        before = cells[column] if column < len(cells) else ""  # A plain roster's column is new.
        if letters(before) in _EXCUSED:
            return None, "excused"
        if row in self.gradebook.locked:
            return None, "locked"
        mark = rounded(total * self.out_of / maximum if self.out_of and maximum else total)
        if self.out_of and mark > self.out_of:
            if self.gradebook.lms == "moodle":  # It would skip the row.
                return self.out_of, "capped"
            return mark, "above_maximum"
        return mark, None if number_in(before) in (None, mark) else "replaced"

    def _warnings(self, concerns: Mapping[str, list[str]], lang: str) -> list[str]:
        texts = instructor_texts(lang)
        warnings = []
        for concern, students in concerns.items():
            shown, rest = students[:_NAMED_IN_A_WARNING], students[_NAMED_IN_A_WARNING:]
            who = texts("gradebooks.separator").join(shown)
            who = texts("gradebooks.more", students=who, count=len(rest)) if rest else who
            title = self.gradebook.column.title
            warnings.append(texts(f"gradebooks.{concern}", students=who, column=title))
        return warnings

    def _written(self, marks: Mapping[int, float], matching: Matching) -> tuple[str, bytes]:
        lms, column, top = self.gradebook.lms, self.gradebook.column, self.table.top
        if lms:
            style = self._import_style()
            rows = self._import_rows(self._marked_rows(marks), matching)
            return f"{lms}-import{self._suffix(style)}", write_delimited(rows, style)
        if not isinstance(self.form, Style):
            cells = {(row, column.index): mark for row, mark in marks.items()}
            return "roster-marks.xlsx", self.form.changed(
                cells | {(top, column.index): column.title}
            )
        rows = self._marked_rows(marks)
        rows[top][column.index] = column.title
        data = write_delimited(([*map(inert, row)] for row in rows), self.form)
        return f"roster-marks{self._suffix(self.form)}", data

    def _marked_rows(self, marks: Mapping[int, float]) -> list[list[str]]:
        column = self.gradebook.column
        stated = column.maximum or ""
        decimal = decimal_mark(chain([stated], chain.from_iterable(self.table.rows)))
        if decimal is None:  # Spreadsheets turn to semicolons where the comma is the decimal mark.
            semicolons = isinstance(self.form, Style) and self.form.separator == ";"
            decimal = "," if semicolons and not self.gradebook.lms else "."
        padded = decimal_mark([stated]) is not None
        rows = [row + [""] * (column.index + 1 - len(row)) for row in self.table.rows]
        for index, mark in marks.items():
            rows[index][column.index] = spelt(mark, decimal, padded)
        return rows

    def _import_rows(self, rows: list[list[str]], matching: Matching) -> list[list[str]]:
        """Without the title rows, blank rows and blank columns that an importer stumbles on."""
        key = self.gradebook.identity.ids[0]
        for student, person in matching.person_of.items():
            for index in person.rows:
                # The LMS knows the student by the id with the zeros that a spreadsheet dropped.
                if student != student.lstrip("0") == id_in(rows[index][key]):
                    rows[index][key] = student
        rows = [row for row in rows[self.table.top :] if any(map(str.strip, row))]
        # No LMS imports a name, so it is safe to defuse one for whoever opens this file first.
        for column in columns_with(rows[0], *NAME_ROLES):
            for row in rows:
                row[column] = inert(row[column])
        columns = self.gradebook.imported or range(len(rows[0]))
        kept = [column for column in columns if any(row[column].strip() for row in rows)]
        headings, *body = ([row[column] for column in kept] for row in rows)
        return [[heading.strip() for heading in headings], *body]

    def _import_style(self) -> Style:
        """As it was read, unless a spreadsheet saved it in a form that the LMS does not take."""
        if not isinstance(self.form, Style):
            return Style(bom="\ufeff")
        style = self.form
        if self.gradebook.lms == "canvas":
            if style.encoding != "utf-8":
                style = structs.replace(style, encoding="utf-8", bom="\ufeff")
            if style.separator not in ",;":
                style = structs.replace(style, separator=",")
        return style

    def _suffix(self, style: Style) -> str:
        suffix = Path(self.table.file_name).suffix.lower()
        if style.separator != "\t":
            return ".csv"
        return suffix if suffix in (".xls", ".txt", ".csv") else ".tsv"


def read_roster(path: Path, column: str | None = None) -> Roster:
    """`column` is the title of this assignment's column; without it, that is inferred."""
    table, form = _read(Path(path))
    gradebook = recognise(table, column)
    stated = gradebook.column.maximum
    out_of = None if stated is None else number_in(stated)
    if stated is not None and not out_of:
        raise table.refusal(
            f'the maximum of "{gradebook.column.title}" is "{stated}", which is not plainly a '
            "number above 0; set the assignment's points in the LMS, and export the file again"
        )
    return Roster(table, form, gradebook, out_of)


def _read(path: Path) -> tuple[Table, "Style | Workbook"]:
    if not path.is_file():
        raise UnusableInput(f"{path} is not a file; give the exported gradebook or a roster.")
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise UnusableInput(
            f"{path.name} is larger than {MAX_FILE_MB} MB; export only this assignment's column."
        )
    data = path.read_bytes()
    if not data.strip():
        raise UnusableInput(f"{path.name} is empty; export it again.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnusableInput(
            f"{path.name} is an old or password-protected Excel workbook; save it as .xlsx "
            "without a password, or as CSV."
        )
    if data.startswith(b"PK\x03\x04"):
        from mctd.instructor.gradebooks.workbook import read_workbook  # openpyxl is slow to load.

        return read_workbook(path.name, data)
    return read_delimited(path.name, data)
