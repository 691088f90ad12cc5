"""What can be told from a name that a student or a registrar chose."""

import re

from mctd.student.contract import MODULES
from mctd.student.submission.kinds import split_kind

COPY_MARK = re.compile(r"\s*[(（]\d{1,2}[)）]$")

_WORD = re.compile(r"[A-Za-z0-9]+")
_MODULE = re.compile(rf"({'|'.join(MODULES)})([ _-]*\(?\d{{1,2}}\)?)?", re.I)


def student_numbers(name: str) -> tuple[str, ...]:
    """`("00731842",)` for `00731842+林晓舟`. A number may hold letters, as `22B903001` does."""
    numbers = []
    for word in _WORD.findall(name):
        if re.search(r"[A-Za-z]{4}", word):  # A name run together with a number.
            numbers += re.findall(r"\d{5,}", word)
        elif re.search(r"\d{3}", word):
            numbers.append(word)
    return tuple(dict.fromkeys(numbers))


def without_numbers(name: str) -> str:
    for number in student_numbers(name):
        name = name.replace(number, " ")
    return " ".join(re.sub(r"[_+]", " ", COPY_MARK.sub("", name)).split()).strip(" -—－")


def module_of(file: str) -> str | None:
    """Which of the course's modules a file such as `MC (1).py` is named after."""
    stem, kind = split_kind(file)
    found = _MODULE.fullmatch(stem) if kind == "module" else None
    return found[1].lower() if found else None
