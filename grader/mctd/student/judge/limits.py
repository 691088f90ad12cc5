"""How much time and memory student code gets. Time is CPU time, so a busy machine is no worse."""

from msgspec import Struct

from mctd.student.calls import Call


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    seconds: float = 2.0  # For a small call; see `effort`.
    total_seconds: float = 240.0  # For a whole submission.
    memory_mb: int = 512


def effort(call: Call, sweeps: float = 1) -> float:
    """How many times a small call's time this one gets.

    It leaves room for printing at every update, for a quadratic-time answer, and for solving the
    model in plain Python.
    """
    updates = (sum(call.lengths) + 1) * sweeps
    longest = max(call.lengths, default=0)
    entries = call.n_states**2 if call.function == "certainty_equivalence" else 0
    return round(1 + updates / 2_000 + longest**2 / 700_000 + entries / 8_000, 1)
