"""The people on a roster to whom a submission's ids and name point."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from mctd.instructor.gradebooks import names
from mctd.instructor.gradebooks.people import Person
from mctd.instructor.intake import Entry

IdKind = Literal["main", "other", "unpadded"]
_Index = defaultdict[str, set[Person]]


class Evidence(Struct, frozen=True):
    entry: Entry
    by_id: set[Person]
    by_name: set[Person]
    kind: IdKind  # Which of their ids it was, or that leading zeros had to be ignored.

    @property
    def has_id(self) -> bool:
        """False when there is only a file's name, which may be a login or the student's name."""
        return bool(self.entry.ids or self.entry.name)

    @property
    def name_points_elsewhere(self) -> bool:
        return bool(self.by_name) and self.by_id.isdisjoint(self.by_name)


class Directory:
    def __init__(self, people: Iterable[Person], lms: str | None) -> None:
        self._lms = lms
        self._exact: _Index = defaultdict(set)
        self._unpadded: _Index = defaultdict(set)
        self._named: _Index = defaultdict(set)
        for person in people:
            for each in map(str.casefold, person.ids):
                for key in (each, each.partition("@")[0]):
                    self._exact[key].add(person)
                    self._unpadded[key.lstrip("0")].add(person)
            for key in names.spellings(person.name):
                self._named[key].add(person)

    def evidence(self, entry: Entry) -> Evidence:
        ids = {each.casefold() for each in (entry.student, *entry.ids)}
        by_id = _look_up(self._exact, ids)
        kind: IdKind = "main" if any(person.id.casefold() in ids for person in by_id) else "other"
        if not by_id:
            by_id = _look_up(self._unpadded, (each.lstrip("0") for each in ids if each.isdecimal()))
            kind = "unpadded"
        if entry.return_name and self._lms != "canvas":
            # The LMS's own number may be somebody's id by chance. Moodle numbers groups too.
            theirs = _look_up(self._exact, map(str.casefold, entry.ids))
            by_id = {p for p in by_id if p in theirs or not names.differ(entry.name, p.name)}
        return Evidence(entry, by_id, self._by_name(entry.name or entry.student), kind)

    def _by_name(self, name: str) -> set[Person]:
        words = names.words(name)
        first, _, rest = name.partition(" ")
        return (
            self._named.get("".join(words))
            # A login before the name, as some sites write it.
            or _look_up(self._exact, [first.casefold()])
            & _look_up(self._named, ["".join(names.words(rest))])
            # A Chinese name is one word, so it can be picked out of `作业3_林晓舟`.
            or _look_up(self._named, filter(names.is_chinese, words))
        )


def _look_up(index: _Index, keys: Iterable[str]) -> set[Person]:
    return {person for key in keys for person in index.get(key, ())}
