"""Who handed in what. These records locate files and hold none of their content."""

from datetime import datetime

from msgspec import Struct

from mctd.student.message import Message

# The names that lead from the source to a file or folder, through any zips on the way.
Route = tuple[str, ...]


class Part(Struct, frozen=True):
    name: str  # As the student called it. "" for a folder that is the whole submission.
    route: Route


class Entry(Struct, frozen=True):
    student: str  # Unique in its download, even when case is ignored.
    parts: tuple[Part, ...] = ()
    name: str = ""
    ids: tuple[str, ...] = ()  # What else a roster may know them by; for a group, every member's.
    submitted_at: datetime | None = None  # Naive when the download gives no zone.
    late: bool = False  # The LMS's own marker.
    flags: tuple[Message, ...] = ()
    # The LMS takes a feedback file back as `return_name + its name`; a folder's ends in "/".
    return_name: str = ""
    items: tuple[str, ...] = ()  # Their top-level files and folders, earlier attempts included.


class Download(Struct, frozen=True):
    layout: str
    entries: list[Entry]  # Sorted by student.
    ignored: list[str]  # What lay beside the submissions and is nobody's work.
