"""The checks as ordinary pytest tests. The handout's `tests/test_checks.py` calls this."""

from functools import cached_property
from pathlib import Path
from typing import NoReturn

import pytest

from mctd.student.calls import Call, Raised
from mctd.student.checks import CHECKS
from mctd.student.checks.cases import PUBLIC, load_cases
from mctd.student.checks.check import Broken, Run
from mctd.student.contract import FUNCTIONS
from mctd.student.judge.in_process import InProcess
from mctd.student.judge.trial import Trial, as_failure
from mctd.student.language import Texts, default_language
from mctd.student.marking.functions import Results, best_trial, mark_function, wrong_default
from mctd.student.marking.self_check import waiting
from mctd.student.report.explain import diagnosis, explain, explain_failure, status
from mctd.student.report.terminal import plain_text
from mctd.student.result import FunctionResult
from mctd.student.submission.files import read_submission

EVERY_CHECK = [(name, check.name) for name, checks in CHECKS.items() for check in checks]
EVERY_LAW = [(name, c.name) for name, checks in CHECKS.items() for c in checks if c.kind == "law"]


class Work:
    """A student's folder. Each function's first failure is told in full, and the rest in a line."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._texts = Texts(default_language(folder))
        self._results: Results = {}
        self._told: set[str] = set()

    @cached_property
    def _runner(self) -> InProcess:
        return InProcess(read_submission(self._folder).sources, self._folder)

    def check(self, name: str, check: str) -> None:
        __tracebackhide__ = True
        cases = [case for case in load_cases(PUBLIC, name) if case.check == check]
        self._runner.load()
        if self._runner.survey.states[name] == "written":
            has_problem = check == "signature" and wrong_default(name, self._runner.defaults)
            if not (Trial(self._runner, name, cases).lost or has_problem):
                return
        result = waiting(self._result(name))
        if result.state == "waiting":
            pytest.skip(status(result, self._texts))
        if name in self._told:
            if result.state != "failed":
                pytest.skip(status(result, self._texts))
            pytest.fail(self._texts(f"checks.{check}"), pytrace=False)
        self._told.add(name)
        self._tell(name, result, best_trial(self._runner, name, cases, self._results)[0])

    def explore(self, name: str, check: str) -> None:
        """A law needs no reference, so Hypothesis can draw and shrink new cases for it here."""
        __tracebackhide__ = True
        from hypothesis import Phase, find, settings
        from hypothesis import strategies as st
        from hypothesis.errors import NoSuchExample

        from mctd.student.checks import strategies

        (law,) = (each for each in CHECKS[name] if each.name == check)

        def breaks(drawn: Call | tuple[Call, ...]) -> tuple[list[Run], Broken] | None:
            calls = [drawn] if isinstance(drawn, Call) else drawn
            outcomes = self._runner.run(calls, [])
            # Without a reference, nobody can say whether the run should have converged.
            if any(isinstance(outcome, Raised) for outcome in outcomes):
                return None
            runs = [Run(call, outcome, None) for call, outcome in zip(calls, outcomes, strict=True)]
            try:
                law.verify(*runs)
            except Broken as broken:
                return (runs, broken) if broken.law else None
            return None

        self._runner.load()
        if self._runner.survey.states[name] != "written":
            pytest.skip(status(self._result(name), self._texts))
        search = settings(database=None, deadline=None, phases=[Phase.generate, Phase.shrink])
        try:
            smallest = find(
                st.one_of(law.given(strategies, name)), lambda d: bool(breaks(d)), settings=search
            )
        except NoSuchExample:
            return
        if found := breaks(smallest):
            failure = as_failure(check, [run.call for run in found[0]], *found)
            blocks = explain_failure(failure, self._runner.survey.places.get(name), self._texts)
            pytest.fail(plain_text(blocks), pytrace=False)

    def _result(self, name: str) -> FunctionResult:
        for each in (*FUNCTIONS[name].builds_on, name):
            if each not in self._results:
                self._results[each] = mark_function(self._runner, each, self._results)
        return self._results[name]

    def _tell(self, name: str, result: FunctionResult, trial: Trial) -> NoReturn:
        __tracebackhide__ = True
        failure = next(iter(trial.failures.values()), None) if result.state == "failed" else None
        if failure is None:
            pytest.fail(plain_text(explain(name, result, self._texts)), pytrace=False)
        blocks = [
            *diagnosis(result.mistakes, self._texts),
            *explain_failure(failure, result.place, self._texts),
        ]
        if isinstance(failure.outcome, Raised) and failure.outcome.trace:
            try:
                self._runner.call_bare(failure.calls[failure.at])
            except Exception as error:  # The student's own, so that `--pdb` stops in their code.
                error.add_note(plain_text(blocks))
                raise
        pytest.fail(plain_text(blocks), pytrace=False)
