"""A course's own gradebook, found and changed through nbgrader's API."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, InvalidEntry, MissingEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.exc import SAWarning, SQLAlchemyError

from mctd.instructor.platforms.nbgrader import ASSIGNMENT, NOTEBOOK
from mctd.student.errors import UnusableInput
from mctd.student.language import Texts

_SQLITE = "sqlite:///"


class Course:
    def __init__(self, folders: Any, gradebook: Any, released: Path) -> None:
        self._folders = folders
        self._gradebook = gradebook
        self._late = AssignLatePenalties(config=folders.config)
        self._late.init_plugin()
        self.released = json.loads(released.read_bytes())
        cells = gradebook.find_notebook(ASSIGNMENT, ASSIGNMENT).grade_cells
        self.points: dict[str, float] = {cell.name: cell.max_score for cell in cells}

    def autograded(self, student: str) -> Path:
        folders = self._folders
        return Path(folders.format_path(folders.autograded_directory, student, ASSIGNMENT))

    def set_scores(
        self, student: str, handed_in: datetime | None, scores: Mapping[str, float | None]
    ) -> float:
        """Only automatic scores change. Returns the total, with any manual scores in it."""
        self._gradebook.update_or_create_student(student)
        # SQLAlchemy grumbles at the way that nbgrader adds a submission, though it works.
        with warnings.catch_warnings(action="ignore", category=SAWarning):
            submission = self._gradebook.update_or_create_submission(ASSIGNMENT, student)
        resubmitted = submission.timestamp != handed_in
        submission.timestamp = handed_in
        notebook = self._notebook(student)
        for grade in notebook.grades:
            if grade.name in scores:
                score = scores[grade.name]
                if resubmitted or score != grade.auto_score:
                    # As in nbgrader, a manual score for other work deserves a second look.
                    grade.needs_manual_grade = score is None or grade.manual_score is not None
                grade.auto_score = score
        self._gradebook.db.commit()
        return float(notebook.score)

    def own_penalty(self, student: str, score: float) -> float:
        """What the course's late-submission plugin takes off, as it would in `autograde`."""
        seconds = self._gradebook.find_submission(ASSIGNMENT, student).total_seconds_late
        if seconds <= 0:
            return 0
        penalty = self._late.plugin_inst.late_submission_penalty(student, score, seconds)
        return float(min(max(penalty or 0, 0), score))

    def set_penalty(self, student: str, penalty: float) -> None:
        self._notebook(student).late_submission_penalty = penalty or None
        self._gradebook.db.commit()

    def _notebook(self, student: str) -> Any:
        return self._gradebook.find_submission_notebook(ASSIGNMENT, ASSIGNMENT, student)


@contextmanager
def open_course(root: Path, say: Texts) -> Iterator[Course]:
    with chdir(root):  # nbgrader reads its config, and any relative path in it, from there.
        app = NbGrader(log_level="ERROR")
        app.load_config_file()
        folders = CourseDirectory(config=app.config)
        if Path(folders.root).resolve() != Path.cwd():
            raise UnusableInput(say("platforms.write_back.other_root", root=folders.root))
    released = Path(folders.format_path(folders.release_directory, ".", ASSIGNMENT), NOTEBOOK)
    url, needed = folders.db_url, [released]
    if url.startswith(_SQLITE):  # Opening one that is not there would create it.
        needed.append(root / url.removeprefix(_SQLITE))
        url = f"{_SQLITE}{needed[-1]}"
    not_generated = UnusableInput(say("platforms.write_back.not_generated", course=root))
    if not all(map(Path.is_file, needed)):
        raise not_generated
    try:
        with Gradebook(url, folders.course_id) as gradebook:
            yield Course(folders, gradebook, released)
    except MissingEntry:
        raise not_generated from None
    except (SQLAlchemyError, InvalidEntry) as error:
        cause = str(error).splitlines()[0]
        raise UnusableInput(say("platforms.write_back.database", cause=cause)) from None
