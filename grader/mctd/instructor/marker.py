"""Mark one submission as a class run does: public cases first, and then private ones."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Self

from msgspec.structs import replace

import mctd.student
from mctd.instructor import reference
from mctd.student.calls import Call, Table
from mctd.student.checks import CHECKS
from mctd.student.checks.cases import PUBLIC, load_cases
from mctd.student.errors import GraderFault, UnusableInput
from mctd.student.judge.launcher import Confinement, Launcher, NoConfinement
from mctd.student.judge.limits import Limits
from mctd.student.judge.session import Session
from mctd.student.marking.functions import Results, best_trial, earned, mark_in_public
from mctd.student.result import FunctionResult, Result
from mctd.student.submission.sources import Submission

PRIVATE = Path(__file__).parent / "private_cases"

# Imported once by the fork server, rather than by each student who wants them.
_POPULAR_MODULES = ("copy", "dataclasses", "fractions", "numpy.typing", "statistics")


class Marker:
    def __init__(self, limits: Limits, confinement: Confinement) -> None:
        self._limits = limits
        self._launcher = Launcher(confinement, preload=_POPULAR_MODULES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._launcher.close()

    def mark(self, submission: Submission) -> Result:
        sources = submission.sources
        with Session(self._launcher, sources, self._limits, lambda c: _oracle()(c)) as session:
            # Everything that a student will read is settled before a private case is sent.
            public = mark_in_public(session)
            final: Results = {}
            for name, function in public.functions.items():
                session.begin_function()
                final[name] = _with_private_cases(session, name, function, final)
        return replace(public, functions=final)


@cache
def _oracle() -> Callable[[Call], list[Table]]:
    """Imported on first need, since it brings NumPy, and a regrade has no need."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin.
    from mctd.instructor.oracle import answer

    return answer


def _with_private_cases(
    session: Session, name: str, public: FunctionResult, earlier: Results
) -> FunctionResult:
    cases = [case for case in load_cases(PRIVATE, name) if public.checks[case.check]]
    if not cases:
        return public
    trial, _ = best_trial(session, name, cases, earlier)
    if not trial.lost:
        return public
    lost = trial.lost | {check for check, passed in public.checks.items() if not passed}
    failure = trial.smallest_failure or trial.first_broken_law
    return replace(public, state="failed", checks=earned(name, lost), private_failure=failure)


def proven_marker(limits: Limits, confinement: Confinement) -> Marker:
    """A marker that has given the solutions 100 on this machine, before it marks a student."""
    for name, checks in CHECKS.items():
        if {case.check for case in load_cases(PUBLIC, name)} != {check.name for check in checks}:
            raise GraderFault(f"the checks of {name} have changed; run `mctd rebuild`.")
    with ExitStack() as on_failure:
        try:
            marker = on_failure.enter_context(Marker(limits, confinement))
            result = marker.mark(reference.as_submission(reference.solution_texts()))
        except NoConfinement as cause:
            raise UnusableInput(
                f"student code cannot be confined here ({cause}); grade on Linux 5.13 or later "
                "with Landlock and libseccomp (a virtual machine will do), or pass --unconfined "
                "if you trust every submission."
            ) from None
        if failed := [name for name, each in result.functions.items() if each.state != "passed"]:
            raise GraderFault(
                f"the solutions do not pass their own checks ({', '.join(failed)}), so nobody was "
                "marked; raise the limits if you lowered them, or run `mctd rebuild` after an edit."
            )
        on_failure.pop_all()
    return marker


def preflight() -> None:
    """Refuse to go on unless the solutions pass the recorded cases."""
    with proven_marker(Limits(), "if-available"):
        pass


def checks_fingerprint() -> str:
    """It covers whatever can change a `Result`, and so not points, weights or texts."""
    student = Path(mctd.student.__file__).parent
    folders = [
        PRIVATE,
        *(student / n for n in ("checks", "diagnosis", "judge", "marking", "worker", "worlds")),
    ]
    files = [Path(__file__), Path(__file__).with_name("oracle.py")]
    files += [student / "calls.py", student / "contract.py", student / "result.py"]
    files += [path for f in folders for kind in ("py", "json") for path in f.rglob(f"*.{kind}")]
    digest = hashlib.sha256("".join(reference.solution_texts().values()).encode())
    for path in sorted(files):
        digest.update(path.read_bytes())
    return digest.hexdigest()
