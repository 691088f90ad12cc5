"""Mistakes with one wrong output: compare with what each was recorded to return."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct, json

from mctd.student.calls import Outcome, Raised, Returned, Table
from mctd.student.checks.cases import PUBLIC, Case
from mctd.student.checks.check import Run, same

# Where a mistake's result hangs on rounding or on a singular matrix, it proves nothing.
Sign = list[Table] | Literal["raises", "unstable"]

MIN_EVIDENCE = 3


class Symptom(Struct, frozen=True):
    mistake: str
    signs: dict[
        int, Sign
    ]  # By the probe's number, wherever the mistake differs from the reference.


def is_probe(case: Case) -> bool:
    """A renamed parameter or a wrong default should not hide the mistake beside it."""
    return not case.late and case.check != "signature"


def number_probes(cases: Iterable[Case], function: str) -> dict[int, int]:
    """Each probe's number, by the identity of its call."""
    calls = (c for case in cases if is_probe(case) for c in case.calls if c.function == function)
    return {id(call): number for number, call in enumerate(calls)}


def matching_mistakes(function: str, probes: dict[int, tuple[Run, bool]]) -> list[str]:
    """`probes` holds each probe's run, and whether it was right."""
    fits = (symptom.mistake for symptom in _symptoms(function) if _fits(symptom, probes))
    return list(dict.fromkeys(fits))


def shows(outcome: Outcome, sign: Sign | None) -> bool:
    if not isinstance(sign, list):
        return isinstance(outcome, Raised) and outcome.runtime_error
    if not isinstance(outcome, Returned) or len(outcome.tables) != len(sign):
        return False
    pairs = zip(outcome.tables, sign, strict=True)
    return all(got.shape == want.shape and same(got.values, want.values) for got, want in pairs)


def _fits(symptom: Symptom, probes: dict[int, tuple[Run, bool]]) -> bool:
    """Several of its very numbers, and nothing that it would not have done."""
    evidence = 0
    for number, (run, right) in probes.items():
        sign = symptom.signs.get(number)
        if sign == "unstable" or (sign is None and right):
            continue
        if sign is not None and shows(run.outcome, sign):
            evidence += sign != "raises"
        # One mistake can also crash on an edge, such as an episode that it has emptied.
        elif not isinstance(run.outcome, Raised) or run.outcome.runtime_error:
            return False
    return evidence >= MIN_EVIDENCE


@cache
def _symptoms(function: str) -> list[Symptom]:
    data = (PUBLIC / f"{function}.symptoms.json").read_bytes()
    return json.decode(data, type=list[Symptom], strict=False)
