"""Which of a student's attempts is marked."""

from datetime import datetime
from typing import NamedTuple

from mctd.instructor.intake.entry import Part
from mctd.instructor.intake.names import module_of
from mctd.student.message import Message, message
from mctd.student.submission.kinds import kind_of


class Attempt(NamedTuple):
    time: datetime | None
    files: dict[str, Part]  # By the student's name for each.

    @property
    def has_code(self) -> bool:
        # A name with no ending is a folder's.
        return any(kind_of(name) != "other" or "." not in name for name in self.files)

    @property
    def modules(self) -> dict[str, str]:
        """The files that are named after a module of the course, and after which."""
        return {name: module for name in self.files if (module := module_of(name))}


def latest(
    oldest_first: list[Attempt], keep_earlier_modules: bool
) -> tuple[Attempt, list[Message]]:
    """The last attempt that holds code, with flags where an instructor might choose otherwise."""
    *earlier, taken = [attempt for attempt in oldest_first if attempt.has_code] or oldest_first
    flags = []
    if taken is not oldest_first[-1]:
        flags.append(message("files.download.last_has_no_code", time=taken.time))
    if missing := _missing_modules(taken, earlier):
        if keep_earlier_modules:
            taken = Attempt(taken.time, taken.files | missing)
        key = "kept" if keep_earlier_modules else "left_out"
        flags.append(message(f"files.download.{key}", files=", ".join(sorted(missing))))
    return taken, flags


def _missing_modules(attempt: Attempt, oldest_first: list[Attempt]) -> dict[str, Part]:
    """When an attempt is some of the modules, the newest earlier file for each of the others."""
    if not attempt.modules or any(kind_of(name) in ("notebook", "zip") for name in attempt.files):
        return {}
    missing: dict[str, Part] = {}
    covered = set(attempt.modules.values())
    for earlier in reversed(oldest_first):
        modules = earlier.modules
        missing |= {name: earlier.files[name] for name in modules if modules[name] not in covered}
        covered.update(modules.values())
    return missing
