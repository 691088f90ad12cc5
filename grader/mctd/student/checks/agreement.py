"""Agreement with the reference, on drawn cases from across the contract's range."""

from mctd.student.checks.check import Check, Run, expect_reference
from mctd.student.contract import FUNCTIONS

EVERY = tuple(FUNCTIONS)


def all_results(*runs: Run) -> None:
    for run in runs:
        expect_reference(run)


def the_values(run: Run) -> None:
    """Just `V`, where another check is about the other results."""
    expect_reference(run, FUNCTIONS[run.call.function].returns[0])


def the_model(run: Run) -> None:
    expect_reference(run, "P_hat", "R_hat")


CHECKS = (
    Check(
        "values",
        tuple(name for name in EVERY if name != "mc_update"),
        "values",
        lambda s, f: s.each_mode(f),
        the_values,
        draws=6,
    ),
    Check(
        "first_visit",
        ("mc_update",),
        "values",
        lambda s, f: [s.calls(f, first_visit=True, alpha=alpha) for alpha in (None, s.alphas)],
        all_results,
        draws=6,
    ),
    Check(
        "every_visit",
        ("mc_update",),
        "values",
        lambda s, f: [s.calls(f, first_visit=False, alpha=alpha) for alpha in (None, s.alphas)],
        all_results,
        draws=6,
    ),
    Check(
        "model",
        ("certainty_equivalence",),
        "values",
        lambda s, f: [s.calls(f)],
        the_model,
        draws=8,
    ),
    Check(
        "stopping",
        ("batch_td",),
        "values",
        lambda s, f: [
            s.calls(f),
            s.calls(f, reward=s.losses),
            s.calls(f, reward=s.gains),
            s.calls(f, tol=s.ONE_SWEEP),
            s.barely_moving(),
        ],
        all_results,
        draws=2,
    ),
    Check(
        "sweep_limit",
        ("batch_td",),
        "values",
        lambda s, f: [s.around_the_sweep_limit(), s.overshooting(), s.diverging()],
        all_results,
    ),
    Check(
        "undiscounted",
        EVERY,
        "values",
        lambda s, f: s.each_mode(f, gamma=1.0),
        the_values,
        draws=2,
    ),
    Check("edges", EVERY, "values", lambda s, f: s.edges(f), all_results),
    Check("signature", EVERY, "values", lambda s, f: s.calling_conventions(f), all_results),
    Check("large", EVERY, "values", lambda s, f: s.large(f), all_results),
)
