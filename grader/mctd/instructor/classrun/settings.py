"""What holds for a whole run, and the digests that say which earlier work is still good."""

from pathlib import Path

from msgspec import Struct

import mctd
from mctd.instructor.classrun.folder import digest
from mctd.instructor.classrun.policy import Policy
from mctd.instructor.marker import checks_fingerprint
from mctd.student.contract import FUNCTIONS
from mctd.student.judge.launcher import Confinement

# All that shapes the files, apart from the results and the policy.
_PRESENTATION = (
    "student/report",
    "student/texts",
    "instructor/classrun",
    "instructor/gradebooks",
    "instructor/texts",
)


class Settings(Struct, frozen=True):
    source: Path
    policy: Policy
    lang: str
    reveal: bool
    confinement: Confinement

    def marking_digest(self) -> str:
        """When it changes, students' code must run again."""
        return digest(checks_fingerprint(), self.policy.limits, self.confinement)

    def showing_digest(self) -> str:
        """When it changes, every page must be rendered again."""
        package = Path(mctd.__file__).parent
        files = sorted(file for part in _PRESENTATION for file in (package / part).rglob("*.*"))
        kit = [file.read_bytes() for file in files if file.parent.name != "__pycache__"]
        maxima = list(map(self.policy.rubric.maximum, FUNCTIONS))
        return digest(mctd.__version__, kit, maxima, self.policy.weights, self.lang, self.reveal)
