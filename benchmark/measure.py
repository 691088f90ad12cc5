"""Run a real command, and count the time and memory of everything that it starts. Linux only."""

import ctypes
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

CORES = 2
_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_FOR_ORPHANS = 20


class Unmeasurable(Exception):
    """A command did not do its job, so its time would mean nothing."""


class Command(NamedTuple):
    words: Sequence[object]
    cwd: Path
    statuses: tuple[int, ...] = (0,)


class Usage(NamedTuple):
    wall: float
    cpu: float  # Of the command and all of its descendants.
    machine_cpu: float  # Of the whole machine meanwhile. It is close to `cpu` if that was idle.
    output: str
    main_mb: float
    tree_mb: float  # Resident sizes summed, so a shared page counts once for each process.


def prepare_process() -> None:
    """What every command inherits from this process."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    # Orphans become our children, so their CPU time is counted too.
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise Unmeasurable("this process cannot adopt orphans, so CPU times would be too low")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(command: Command, watch_memory: bool = False) -> Usage:
    words = [str(word) for word in command.words]
    with tempfile.TemporaryFile() as log:
        cpu, machine_cpu, started = _children_cpu(), _machine_cpu(), time.perf_counter()
        with subprocess.Popen(
            words, cwd=command.cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as process:
            peaks = _peak_memory(process) if watch_memory else (0, 0)
        wall = time.perf_counter() - started
        _reap_orphans(words[0])
        cpu, machine_cpu = _children_cpu() - cpu, _machine_cpu() - machine_cpu
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode not in command.statuses:
        raise Unmeasurable(f"`{' '.join(words)}` ended with {process.returncode}: {output[-1500:]}")
    return Usage(wall, cpu, machine_cpu, output, *peaks)


def median_walls(commands: Sequence[Command], repeats: int) -> list[float]:
    """They take turns, so that drift touches all alike. One more round first warms the caches."""
    _, *rounds = ([run(command).wall for command in commands] for _ in range(repeats + 1))
    return [median(walls) for walls in zip(*rounds, strict=True)]


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _machine_cpu() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def _reap_orphans(name: str) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_ORPHANS
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG) == (0, 0):
                time.sleep(0.01)
        raise Unmeasurable(f"{name} left a process running")


def _peak_memory(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    """The kernel's high-water mark for the process, and its tree as sampled twice a second."""
    main = tree = polls = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, IndexError):  # Something has just ended.
            status = Path(f"/proc/{process.pid}/status").read_text()
            main = 1024 * int(status.split("VmHWM:")[1].split()[0])
            if polls % 25 == 0:
                root = psutil.Process(process.pid)
                family = [root, *root.children(recursive=True)]
                tree = max(tree, sum(member.memory_info().rss for member in family))
        polls += 1
        time.sleep(0.02)
    return main / 1e6, max(main, tree) / 1e6
