"""Name a mistake from how the code behaves. When no kind fits, say nothing."""

from mctd.student.diagnosis.families import FAMILIES, Evidence
from mctd.student.diagnosis.symptoms import matching_mistakes
from mctd.student.judge.trial import Runner, Trial


def diagnose(trial: Trial, runner: Runner) -> list[str]:
    if trial.gave_up or not trial.failures:
        return []
    evidence = Evidence(trial, runner)
    exact = matching_mistakes(trial.function, evidence.probes)
    if len(exact) == 1:  # Two kinds that both fit cannot be told apart.
        return exact
    for mistake, (functions, shows) in FAMILIES.items():
        if trial.function in functions and shows(evidence):
            return [mistake]
    return []
