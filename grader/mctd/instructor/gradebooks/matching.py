"""Which submission is whose. Where there is doubt, a submission is matched to nobody."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum, auto

from msgspec import Struct, structs

from mctd.instructor.gradebooks.evidence import Directory, Evidence, IdKind
from mctd.instructor.gradebooks.names import plainly_differ
from mctd.instructor.gradebooks.people import Person
from mctd.instructor.intake import Entry


class Doubt(StrEnum):
    """Each is a key in the `gradebooks` catalogue."""

    NOT_LISTED = auto()
    SEVERAL_PEOPLE = auto()
    SEVERAL_SUBMISSIONS = auto()
    ID_AND_NAME_DISAGREE = auto()
    OTHER_NAME = auto()  # The only one that is still matched.


class Matching(Struct, frozen=True):
    person_of: dict[str, Person]
    absent: list[Person]  # On the roster, and no submission is known to be theirs.
    unlisted: list[str]  # Handed in, but not on the roster or not safely matched.
    doubts: dict[str, Doubt] = {}


def match(people: Sequence[Person], entries: Sequence[Entry], lms: str | None) -> Matching:
    claims: dict[str, Person] = {}
    doubts: dict[str, Doubt] = {}
    for entry, verdict in zip(entries, _verdicts(people, entries, lms), strict=True):
        if isinstance(verdict, Doubt):
            doubts[entry.student] = verdict
        else:
            claims[entry.student] = verdict
            if plainly_differ(entry.name, verdict.name):
                doubts[entry.student] = Doubt.OTHER_NAME
    claimed = Counter(claims.values())
    person_of = {student: person for student, person in claims.items() if claimed[person] == 1}
    doubts |= {student: Doubt.SEVERAL_SUBMISSIONS for student in claims if student not in person_of}
    absent = _told_apart([person for person in people if person not in claimed], entries)
    unlisted = [entry.student for entry in entries if entry.student not in person_of]
    return Matching(person_of, absent, unlisted, doubts)


def _verdicts(
    people: Sequence[Person], entries: Sequence[Entry], lms: str | None
) -> list[Person | Doubt]:
    evidence = list(map(Directory(people, lms).evidence, entries))
    # A registrar's list knows nothing of an LMS's numbers, and the other way round. The class as
    # a whole shows whether download and roster use the same ids, and which of the roster's.
    kinds = Counter(each.kind for each in evidence if each.by_id and not each.name_points_elsewhere)
    same_ids = kinds.total() >= sum(each.name_points_elsewhere for each in evidence if each.has_id)
    usual: IdKind = "main" if kinds["main"] >= kinds["other"] else "other"
    return [
        _by_id(each, usual) if same_ids or _has_rosters_kind_of_id(each, lms) else _by_name(each)
        for each in evidence
    ]


def _has_rosters_kind_of_id(evidence: Evidence, lms: str | None) -> bool:
    """What one submission shows by itself, for a class too small to tell."""
    entry = evidence.entry
    if entry.return_name:  # Canvas and Moodle put their number in the gradebook too.
        return lms in ("canvas", "moodle")
    if evidence.by_id or (lms == "blackboard" and not entry.ids):
        return True
    lengths = set(map(len, entry.ids))
    return not lms and any(person.ids and len(person.id) in lengths for person in evidence.by_name)


def _by_id(evidence: Evidence, usual: IdKind) -> Person | Doubt:
    if not evidence.by_id:
        if evidence.has_id and any(person.ids for person in evidence.by_name):
            return Doubt.ID_AND_NAME_DISAGREE  # A mistyped id, or a namesake from another class.
        return _only(evidence.by_name)
    if evidence.name_points_elsewhere:
        return Doubt.ID_AND_NAME_DISAGREE
    person = _only(evidence.by_id & evidence.by_name or evidence.by_id)
    if isinstance(person, Doubt) or evidence.kind == usual:
        return person
    return (
        Doubt.ID_AND_NAME_DISAGREE if plainly_differ(evidence.entry.name, person.name) else person
    )


def _by_name(evidence: Evidence) -> Person | Doubt:
    return _only(evidence.by_id & evidence.by_name or evidence.by_name)


def _only(people: set[Person]) -> Person | Doubt:
    if len(people) == 1:
        return next(iter(people))
    return Doubt.SEVERAL_PEOPLE if people else Doubt.NOT_LISTED


def _told_apart(absent: list[Person], entries: Sequence[Entry]) -> list[Person]:
    """An absent student goes by their id, which must not be anybody else's in the results."""
    uses = Counter([*(entry.student for entry in entries), *(person.id for person in absent)])
    return [
        structs.replace(person, id=f"{person.id} (row {person.rows[0] + 1})")
        if uses[person.id] > 1
        else person
        for person in absent
    ]
