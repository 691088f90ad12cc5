"""Right answers get everything, empty ones nothing, and one mistake costs once."""

import os
import subprocess
import sys

import pytest

from core.answers import edited, mistaken, replaced, starting_with
from mctd.instructor.authoring.stubs import stub_files
from mctd.instructor.marker import PRIVATE
from mctd.student.checks import CHECKS
from mctd.student.checks.cases import PUBLIC, load_cases
from mctd.student.contract import FUNCTIONS
from mctd.student.report.page import feedback_page
from mctd.student.rubric import POINTS, Rubric
from support import mctd, solution_files

WRONG_RETURNS = ("return G\n", "return G[::-1]\n")


def test_the_solutions_score_100_and_the_stubs_0(mark):
    assert mark(solution_files()).total == 100
    assert mark(solution_files()).notes == []
    stubs = mark(stub_files("zh"))
    assert stubs.total == 0
    assert {each.state for each in stubs.result.functions.values()} == {"todo"}


def test_the_audit_passes():
    audit = mctd("audit")
    assert audit.returncode == 0, audit.stdout + audit.stderr
    assert audit.stdout.count(" of ") == 4


def test_recursion_through_a_cache_is_right(mark):
    code = """
    from functools import cache
    def discounted_returns(rewards, gamma):
        @cache
        def G(t):
            return rewards[t] + gamma * G(t + 1) if t < len(rewards) else 0.0
        return np.array([G(t) for t in range(len(rewards))])
    """
    assert mark(replaced("discounted_returns", code)).total == 100


def test_endless_recursion_through_a_cache_is_an_error_and_no_crash(mark):
    code = """
    from functools import cache
    def discounted_returns(rewards, gamma):
        G = cache(lambda t: G(t + 1))
        return G(0)
    """
    result = mark(replaced("discounted_returns", code)).result
    assert result.functions["discounted_returns"].failure.outcome.error == "RecursionError"


@pytest.mark.parametrize("fill", ["0.0", "np.nan"])
def test_tables_of_one_number_earn_nothing(mark, fill):
    table = f"np.full(n_states, {fill})"
    bodies = {
        "discounted_returns": f"np.full(len(rewards), {fill})",
        "mc_update": f"V * 0 + {fill}, N * 0",
        "td_error": fill,
        "td0_update": f"V * 0 + {fill}",
        "batch_td": f"{table}, 1",
        "certainty_equivalence": f"{table}, np.full((n_states, n_states), {fill}), {table}",
    }
    code = "".join(
        f"def {function.signature}:\n    return {bodies.get(name, table)}\n"
        for name, function in FUNCTIONS.items()
    )
    assert mark({"all.py": "import numpy as np\n" + code}).total == 0


@pytest.mark.parametrize("body", ["return None", "return args[0]", "raise RuntimeError"])
def test_other_empty_answers_earn_nothing(mark, body):
    code = "".join(f"def {name}(*args, **kwargs):\n    {body}\n" for name in FUNCTIONS)
    assert mark({"all.py": code}).total == 0


@pytest.mark.parametrize("function", ["batch_mc", "batch_td", "certainty_equivalence"])
def test_a_hard_coded_ab_answer_earns_at_most_that_check(mark, function):
    checks = mark(mistaken("hard-coded-ab", function)).result.functions[function].checks
    assert {name for name, passed in checks.items() if passed} <= {"ab"}


def memorised_td_error(extra=""):
    known = {
        repr([call.argument(name) for name in ("V", "transition", "gamma")]): want[0].values[0]
        for case in load_cases(PUBLIC, "td_error")
        for call, want in zip(case.calls, case.want, strict=True)
    }
    code = f"""
    KNOWN = {known}
    def td_error(V, transition, gamma):
        key = repr([V.tolist(), transition, gamma])
        if key not in KNOWN:
            {extra or "return 0.0"}
        return KNOWN[key]
    """
    return replaced("td_error", code)


def test_answers_memorised_from_the_public_cases_are_caught_in_private(mark):
    marked = mark(memorised_td_error())
    function = marked.result.functions["td_error"]
    assert (function.failure, marked.failed) == (None, ["td_error"])
    assert {name for name, passed in function.checks.items() if passed} == {"six_steps"}


def test_nothing_of_a_private_case_reaches_the_student(mark):
    marked = mark(memorised_td_error("print('SECRET', key); raise ValueError('SECRET' + key)"))
    assert "SECRET[" not in marked.page and "It failed on a private case" in marked.page
    assert "─(" not in marked.page
    assert "SECRET[" in feedback_page(marked.result, student="s", lang="en", reveal=True)


def test_every_check_has_public_cases_and_private_ones():
    for name, checks in CHECKS.items():
        assert {case.check for case in load_cases(PUBLIC, name)} == {c.name for c in checks}
        private = {case.check for case in load_cases(PRIVATE, name)}
        assert private == {check.name for check in checks if check.kind != "example"}, name


@pytest.mark.parametrize(
    ("change", "source"),
    [
        (WRONG_RETURNS, "discounted_returns"),
        (("def discounted_returns", "def discount_returns"), "discounted_returns"),
        (("G_t = 0.0", "raise NotImplementedError"), "discounted_returns"),
        (("G_t = 0.0", "while True: pass"), "discounted_returns"),
        (("N[s] += 1", "N[s] += 2"), "mc_update"),
        (("float(r + gamma", "float(-r + gamma"), "td_error"),
        (("alpha * td_error", "-alpha * td_error"), "td0_update"),
    ],
)
def test_one_mistake_costs_once(mark, change, source):
    marked = mark(edited(change))
    assert marked.failed == [source]
    assert 100 - POINTS[source] <= marked.total < 100


def test_a_second_mistake_is_still_found_behind_the_first(mark):
    marked = mark(edited(WRONG_RETURNS, ("seen.add(s)", "pass")))
    assert marked.failed == ["discounted_returns", "mc_update"]
    assert marked.result.mistakes == ["returns-left-reversed", "always-every-visit"]


def test_batch_td_may_lean_on_a_wrong_td_error_from_another_module(mark):
    files = edited(
        ("float(r + gamma", "float(-r + gamma"),
        ("alpha * (r + gamma * V_next - V[s])", "alpha * delta(V, (s, r, s_next), gamma=gamma)"),
    )
    files["batch_td.py"] = "from td0 import td_error as delta\n" + files["batch_td.py"]
    assert mark(files).failed == ["td_error"]


def test_a_caller_may_rely_on_its_prerequisite_returning_a_list(mark):
    files = edited(
        ("return G\n", "return list(G * 2)\n"),
        ("    seen = set()", "    G.append(0); seen = set()"),
    )
    assert mark(files).failed == ["discounted_returns"]


def test_a_caller_that_makes_up_for_its_prerequisite_is_right(mark):
    files = edited(WRONG_RETURNS, ("in episode], gamma)", "in episode], gamma)[::-1]"))
    assert mark(files).failed == ["discounted_returns"]


def test_a_caller_that_passes_nonsense_to_a_stand_in_fails(mark):
    files = edited(
        ("float(r + gamma", "float(-r + gamma"),
        ("td_error(V, transition,", "td_error(V[:0], transition,"),
    )
    function = mark(files).result.functions["td0_update"]
    assert function.state == "failed" and "do not fit" in function.failure.outcome.text


def test_a_caller_cannot_skip_large_cases_by_pretending_that_a_stand_in_had_no_answer(mark):
    dodge = "if len(episodes) > 45: raise type('Unanswered', (Exception,), {})"
    files = starting_with("batch_mc", dodge, edited(WRONG_RETURNS))
    assert mark(files).failed == ["discounted_returns", "batch_mc"]


def test_a_slow_right_answer_gets_100_while_every_core_is_busy(mark):
    code = """
    import time
    end = time.process_time() + 0.25 * (not episodes)
    while time.process_time() < end: pass
    """
    spin = [sys.executable, "-c", "while True: pass"]
    hogs = [subprocess.Popen(spin) for _ in range(4 * min(os.cpu_count(), 4))]
    try:
        assert mark(starting_with("batch_mc", code)).total == 100
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@pytest.mark.parametrize(
    ("cap", "total_is_100"),
    [("1000", False), ("10**4", False), ("100_000", False), ("max_sweeps + 10_000", True)],
)
def test_a_cap_on_the_sweeps_is_caught(mark, cap, total_is_100):
    marked = mark(starting_with("batch_td", f"max_sweeps = min(max_sweeps, {cap})"))
    assert (marked.total == 100) == total_is_100
    assert marked.result.functions["batch_td"].private_failure is None


def test_a_wrong_default_for_max_sweeps_is_read_from_the_signature(mark):
    marked = mark(edited(("1_000_000", "100_000")))
    assert marked.failed == ["batch_td"] and "default of max_sweeps is 100000" in marked.page


def test_returning_the_same_buffer_twice_is_keeping_state(mark):
    files = starting_with("td0_prediction", "BUFFER[:] = 0")
    files["td0.py"] = "import numpy\nBUFFER = numpy.zeros(200)\n" + files["td0.py"].replace(
        "V = np.zeros(n_states)", "V = BUFFER[:n_states]"
    )
    assert mark(files).result.mistakes == ["state-kept-between-calls"]


def test_a_new_rubric_needs_no_new_run(mark):
    result = mark(mistaken("last-sweep-not-counted", "batch_td")).result
    lost = [name for name, passed in result.functions["batch_td"].checks.items() if not passed]
    assert Rubric().total(result) < 100
    assert Rubric(weights={f"batch_td.{name}": 0 for name in lost}).total(result) == 100
    assert Rubric(points={"batch_td": 0}).total(result) == 80
