"""Brightspace: `<user id>-<assignment id> - <name> - <time>`, a folder or a file name's start."""

import re
from collections import defaultdict
from datetime import datetime, timedelta

from mctd.instructor.intake.attempts import Attempt, latest
from mctd.instructor.intake.entry import Entry, Part
from mctd.instructor.intake.names import module_of, student_numbers
from mctd.instructor.intake.shelf import Shelf
from mctd.instructor.intake.times import spoken_time
from mctd.student.message import message

_FIELD = r"(?:(?! - ).){0,30}"
_ITEM = re.compile(
    r"(?P<prefix>(?P<ids>(?P<user>[0-9]+)-[0-9]+) - (?P<name>.+?)"
    rf" - (?P<time>{_FIELD}(?<!\d)20\d\d\D{_FIELD}))(?: - (?P<file>.+))?"
)
_ONE_HAND_IN = timedelta(minutes=10)  # The longest pause between the uploads of one attempt.


def entries(shelf: Shelf) -> list[Entry]:
    by_student = defaultdict(list)
    for item in filter(None, map(_ITEM.fullmatch, shelf.names())):
        if item["file"] or shelf.is_folder(item[0]):
            by_student[item["ids"]].append(item)
    return [_entry(shelf, items) for items in by_student.values()]


def _entry(shelf: Shelf, items: list[re.Match[str]]) -> Entry:
    unread = [item["time"] for item in items if not spoken_time(item["time"])]
    if unread:  # With no order to go by, every upload is read.
        last = items[-1]
        attempt = Attempt(None, {item[0]: shelf.part(item[0], item[0]) for item in items})
        flags = [message("files.download.bad_time", time=unread[0])]
    else:
        timed = [(time, item) for item in items if (time := spoken_time(item["time"]))]
        timed.sort(key=lambda upload: upload[0])
        last = timed[-1][1]
        attempts = _attempts([(time, _files(shelf, item)) for time, item in timed])
        # Uploads pile up here, so students often send again only the module that they changed.
        attempt, flags = latest(attempts, keep_earlier_modules=True)
    return Entry(
        last["user"],
        tuple(attempt.files.values()),
        name=last["name"],
        ids=student_numbers(last["name"]),
        submitted_at=attempt.time,
        flags=tuple(flags),
        items=tuple(item[0] for item in items),
        return_name=last["prefix"] + (" - " if last["file"] else "/"),
    )


def _files(shelf: Shelf, item: re.Match[str]) -> dict[str, Part]:
    if item["file"]:
        return {item["file"]: shelf.part(item[0], item["file"])}
    folder = shelf.enter(item[0])
    if folder is None:
        return {item[0]: shelf.part(item[0], item[0])}
    return {name: folder.part(name, name) for name in folder.names()}


def _attempts(uploads: list[tuple[datetime, dict[str, Part]]]) -> list[Attempt]:
    attempts: list[Attempt] = []
    for time, files in uploads:
        before = attempts[-1].time if attempts else None
        if before and time - before <= _ONE_HAND_IN:
            earlier = attempts.pop().files
            replaced = {_role(name) for name in files} if time > before else set()
            files = {n: part for n, part in earlier.items() if _role(n) not in replaced} | files
        attempts.append(Attempt(time, files))
    return attempts


def _role(file: str) -> str:
    """A later upload replaces an earlier one in the same role: `MC (1).py` replaces `mc.py`."""
    return module_of(file) or re.sub(r"\s*\(\d+\)", "", file).casefold()
