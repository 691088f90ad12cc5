"""From a runner to a `Result`: each function's checks, with one mistake costing once."""

from collections.abc import Iterable

from msgspec.structs import replace

from mctd.student.calls import Stopped
from mctd.student.checks import CHECKS
from mctd.student.checks.cases import PUBLIC, Case, load_cases
from mctd.student.contract import FUNCTIONS
from mctd.student.diagnosis import diagnose
from mctd.student.judge.session import Session
from mctd.student.judge.trial import Runner, Trial
from mctd.student.message import Message, message
from mctd.student.result import Failure, FunctionResult, Result

Results = dict[str, FunctionResult]


def mark_in_public(session: Session, names: Iterable[str] = FUNCTIONS) -> Result:
    """`names` is in the contract's order, and holds everything that its members build on."""
    results: Results = {}
    for name in names:
        session.begin_function()
        results[name] = mark_function(session, name, results)
    survey = session.survey
    return Result(results, survey.files, survey.notes + session.notes, survey.flags + session.flags)


def mark_function(runner: Runner, name: str, earlier: Results) -> FunctionResult:
    survey = runner.survey
    place = survey.places.get(name)
    state = survey.states[name]
    if state != "written":
        nothing = {check.name: False for check in CHECKS[name]}
        return FunctionResult(state, nothing, place, problem=survey.problems.get(name))
    trial, leans_on = best_trial(runner, name, load_cases(PUBLIC, name), earlier)
    problem = wrong_default(name, runner.defaults)
    lost = trial.lost | ({"signature"} if problem else set())
    checks = earned(name, lost)
    if not (trial.failures or problem):
        return FunctionResult("waiting" if lost else "passed", checks, place, leans_on=leans_on)
    mistakes = diagnose(trial, runner)
    failure = _with_its_output(trial.smallest_failure, runner)
    broken_law = trial.first_broken_law
    return FunctionResult(
        "failed", checks, place, mistakes, failure, broken_law, problem=problem, leans_on=leans_on
    )


def best_trial(
    runner: Runner, name: str, cases: list[Case], earlier: Results
) -> tuple[Trial, list[str]]:
    """The function's best showing, and the failed prerequisites that were stood in for.

    A caller may rely on its own prerequisite returning lists, or even make up for its mistake, so
    each possibility gets a try. The runner is left loaded as it was for the best one.
    """
    failed = tuple(each for each in FUNCTIONS[name].builds_on if earlier[each].state != "passed")
    attempts = []
    for stand_ins, as_lists in ((failed, False), (failed, True), ((), False)):
        runner.load(stand_ins, as_lists)
        trial = Trial(runner, name, cases)
        attempts.append((trial, stand_ins, as_lists, sorted(runner.asked)))
        first_trial, _, _, first_asked = attempts[0]
        if not (trial.lost and first_asked) or first_trial.gave_up:
            break
    # As it is, the function fails for its prerequisite's reasons, so only a clean pass counts.
    fair = [attempt for attempt in attempts if attempt[1] == failed or not attempt[0].lost]
    trial, stand_ins, as_lists, asked = min(fair, key=lambda attempt: len(attempt[0].lost))
    if trial is not attempts[-1][0]:
        runner.load(stand_ins, as_lists)
    return trial, asked


def earned(name: str, lost: set[str]) -> dict[str, bool]:
    """Laws count only for a function that gets some values right: zeros obey them too."""
    real = any(check.kind == "values" and check.name not in lost for check in CHECKS[name])
    return {
        check.name: check.name not in lost and (real or check.kind != "law")
        for check in CHECKS[name]
    }


def wrong_default(name: str, defaults: dict[str, dict[str, float]]) -> Message | None:
    """No case can afford a million sweeps, so this one default is read rather than tried."""
    want = FUNCTIONS[name].defaults.get("max_sweeps")
    got = defaults.get(name, {}).get("max_sweeps")
    if want is None or got is None or got == want or got < 1:
        return None
    return message("load.wrong_default", parameter="max_sweeps", got=f"{got:g}", want=want)


def _with_its_output(failure: Failure | None, runner: Runner) -> Failure | None:
    """Prints are dropped for speed, so the one call that is shown runs again to get them."""
    if failure is None or isinstance(failure.outcome, Stopped):
        return failure
    call = failure.calls[failure.at]
    if sum(call.lengths) > 50 or call.argument("max_sweeps") == 1_000_000:
        return failure
    (again,) = runner.run([replace(call, watched=True)], [1.0])
    return replace(failure, outcome=replace(failure.outcome, printed=again.printed))
