"""The feedback pages in one zip, under the names by which an LMS hands them back."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from mctd.instructor.intake import Entry


def write_feedback_bundle(file: BinaryIO, layout: str, pages: Iterable[tuple[Entry, Path]]) -> None:
    named = sorted((_member_name(layout, entry, page), page) for entry, page in pages)
    write_zip(file, ((name, page.read_bytes()) for name, page in named))


def write_zip(file: BinaryIO, members: Iterable[tuple[str, bytes]]) -> None:
    """The same members give the same bytes, at any time and on any system."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members:
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16  # A plain Unix file.
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)


def _member_name(layout: str, entry: Entry, page: Path) -> str:
    if not entry.return_name:
        return page.name
    start = entry.return_name
    if layout == "canvas" and any(part.isdigit() for part in entry.name.split("_")):
        # Canvas takes the first two numbers between underscores for the user and their file.
        start = "student" + start.removeprefix(entry.name)
    return f"{start}feedback.html"
