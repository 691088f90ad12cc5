import multiprocessing
import os
import signal
from contextlib import nullcontext

import pytest

from mctd.instructor.classrun.pool import ATTEMPTS, RunFault, work_through
from mctd.student.errors import GraderFault, UnusableInput


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fault():
    raise GraderFault("no fork")


def bug():
    raise KeyError("x")


def failing(how, times, log):
    def work(task):
        if task == 3 and len(log.read_text()) < times:
            log.write_text(log.read_text() + "x")
            how()
        return task * task

    log.write_text("")
    return nullcontext(work)


@pytest.mark.parametrize("how", [die, fault, bug])
def test_a_passing_failure_is_tried_again(how, tmp_path):
    worker = failing(how, ATTEMPTS - 1, tmp_path / "log")
    assert dict(work_through(range(8), worker, 2)) == {n: n * n for n in range(8)}
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ("how", "reason"), [(die, "killed"), (fault, "no fork"), (bug, "KeyError")]
)
def test_a_lasting_failure_costs_only_its_own_task(how, reason, tmp_path):
    outcomes = dict(work_through(range(8), failing(how, 99, tmp_path / "log"), 2))
    failed = outcomes.pop(3)
    assert isinstance(failed, GraderFault)
    assert reason in str(failed)
    assert outcomes == {n: n * n for n in range(8) if n != 3}


@pytest.mark.parametrize("error", [UnusableInput, RunFault])
def test_a_fault_of_the_whole_run_ends_it(error):
    def refuse(task):
        raise error("no room")

    with pytest.raises(error, match="no room"):
        list(work_through(range(8), nullcontext(refuse), 2))
    assert not multiprocessing.active_children()
