"""Start and end worker processes: by forking a server on Linux, and afresh anywhere else."""

import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from queue import Empty, Queue
from typing import Any, Literal, Protocol, Self

from mctd.student.errors import GraderFault

Confinement = Literal["landlock", "jail", "if-available", "none"]

# Set this to take the path of macOS and Windows on Linux.
NO_FORK = "MCTD_NO_FORK"

_CHUNK = 1 << 18
_PATIENCE_SECONDS = 30  # For a worker to read a request that is too long for the buffer.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONHOME", "SYSTEMROOT")
_BOOT = """
import os, sys
library_path = sys.path[:]
sys.path += sys.argv[1].split(os.pathsep)
from mctd.student.worker.start import main
main(library_path, *sys.argv[2:])
"""


class NoConfinement(Exception):
    """This machine cannot confine a worker in the way that was asked."""


class Process(Protocol):
    def send(self, data: bytes) -> None:
        """Raises `OSError` when the worker is gone, or does not read."""

    def receive(self, timeout: float) -> bytes | None:
        """None when nothing came in time, and no bytes when the worker is gone."""

    def end(self) -> int:
        """Its exit code, which is negative for a signal."""


class Launcher:
    """It runs one worker at a time. Starting returns at once, while NumPy loads elsewhere."""

    def __init__(self, confinement: Confinement, preload: Sequence[str] = ()) -> None:
        self._forks = sys.platform == "linux" and not os.environ.get(NO_FORK)
        if not self._forks and confinement in ("landlock", "jail"):
            raise NoConfinement("it needs Linux")
        self._confinement = confinement
        self._preload = preload
        self._server: subprocess.Popen[bytes] | None = None
        self._begin()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self, memory_mb: int) -> Process:
        if not self._forks:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            return _Spawned(self._python("", **pipes))
        if self._server is None or (self._ready and self._server.poll() is not None):
            self.close()
            self._begin()
        self._wait_until_ready()
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # A dead server shows when the worker is first used.
            socket.send_fds(self._control, [str(memory_mb).encode()], [theirs.fileno()])
        return _Forked(ours, self._control)

    def close(self) -> None:
        if self._server is not None:
            self._control.close()
            if not self._ready:
                self._server.kill()
            self._server.communicate()
            self._server = None
        shutil.rmtree(self.scratch.parent, ignore_errors=True)

    def _begin(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="mctd-")) / "scratch"
        self.scratch.mkdir()
        self._ready = False
        if self._forks:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
                self._server = self._python(
                    str(theirs.fileno()),
                    pass_fds=[theirs.fileno()],
                    stderr=subprocess.PIPE,
                    **quiet,
                )

    def _wait_until_ready(self) -> None:
        if self._ready or self._server is None:
            return
        greeting = self._control.recv(1000).decode()
        if greeting == "ready":
            self._ready = True
            return
        errors = self._server.communicate()[1].decode(errors="replace").strip().splitlines()
        self._control.close()
        self._server = None
        if greeting:
            raise NoConfinement(greeting)
        raise GraderFault(
            f"the worker could not start: {errors[-1] if errors else 'it was killed'}"
        )

    def _python(self, control: str, **options: Any) -> subprocess.Popen[bytes]:
        # Not the current folder, where a student's `numpy.py` may lie.
        search = [path for path in sys.path if path and Path(path) != Path.cwd()]
        search.insert(0, str(Path(__file__).parents[3]))
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        if sys.platform == "win32":
            environment["PATH"] = os.environ["PATH"]  # Conda finds NumPy's libraries through it.
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        environment |= {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
        environment["MALLOC_ARENA_MAX"] = "1"  # An arena for each thread would eat the limit.
        # Memory that goes back to the system has to be faulted in again.
        environment |= {
            "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
            "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
        }
        arguments = [os.pathsep.join(search), self.scratch, self._confinement, control]
        return subprocess.Popen(
            [sys.executable, "-S", "-P", "-c", _BOOT, *map(str, arguments), *self._preload],
            env=environment,
            start_new_session=True,  # Ctrl-C is for the judge, which then ends its workers.
            **options,
        )


class _Forked:
    def __init__(self, channel: socket.socket, control: socket.socket) -> None:
        self._channel = channel
        self._control = control
        self._poll = select.poll()
        self._poll.register(channel, select.POLLIN)

    def send(self, data: bytes) -> None:
        try:
            sent = self._channel.send(data, socket.MSG_DONTWAIT)
        except BlockingIOError:
            sent = 0
        if sent < len(data):
            self._channel.settimeout(_PATIENCE_SECONDS)
            self._channel.sendall(data[sent:])
            self._channel.settimeout(None)

    def receive(self, timeout: float) -> bytes | None:
        try:
            return self._channel.recv(_CHUNK) if self._poll.poll(timeout * 1000) else None
        except ConnectionError:
            return b""

    def end(self) -> int:
        with self._channel:
            try:
                self._control.send(b"end")
                return int(self._control.recv(32))
            except (OSError, ValueError):
                raise GraderFault("the process that starts workers was killed") from None


class _Spawned:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._chunks: Queue[bytes] = Queue(maxsize=64)
        self._ended = False
        # Windows cannot wait on a pipe with a timeout, so a thread does the reading.
        threading.Thread(target=self._read, args=[process.stdout], daemon=True).start()

    def _read(self, pipe: BufferedReader) -> None:
        with pipe:
            while (chunk := pipe.read1(_CHUNK)) and not self._ended:
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def send(self, data: bytes) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def receive(self, timeout: float) -> bytes | None:
        try:
            return self._chunks.get(timeout=timeout)
        except Empty:
            return None

    def end(self) -> int:
        self._ended = True
        self._process.kill()
        assert self._process.stdin is not None
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()
