"""Watch a worker from outside: how much time it has used, and whether it is hoarding."""

import os
import sys
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

TICK_SECONDS = 0.2
_MAX_SCRATCH_FILES = 50
_NUMPY_MB = 100  # What a worker holds before any student code has run, and some to spare.


class Meter:
    """Its clock runs while the worker computes or sleeps, but not while it waits for a core."""

    def __init__(self, pid: int, scratch: Path, memory_mb: int) -> None:
        self._pid = pid
        self._scratch = scratch
        self._memory_bytes = (memory_mb + _NUMPY_MB) << 20
        self._cpu = 0.0
        self._looked_at = time.monotonic()
        self.out_of_memory = False
        self.too_many_files = False

    def seconds_since_last_look(self, quiet_since: float) -> float:
        """0 until a tick has passed. `quiet_since` is when the judge last heard anything new."""
        now = time.monotonic()
        if now - self._looked_at < TICK_SECONDS:
            return 0.0
        import psutil  # Most runs end before the first tick.

        used = 0.0
        with suppress(psutil.Error):
            process = psutil.Process(self._pid)
            times = process.cpu_times()
            used, self._cpu = times.user + times.system - self._cpu, times.user + times.system
            # Windows calls every process running.
            asleep = used == 0 if sys.platform == "win32" else process.status() == "sleeping"
            if asleep and quiet_since <= self._looked_at:
                used = max(used, min(now - self._looked_at, 2 * TICK_SECONDS))
            self.out_of_memory = process.memory_info().rss > self._memory_bytes
        counts = (len(folders) + len(files) for _, folders, files in os.walk(self._scratch))
        self.too_many_files = any(n > _MAX_SCRATCH_FILES for n in accumulate(counts))
        self._looked_at = now
        return used

    def is_running(self) -> bool:
        """After its connection has closed: whether the worker lives on, or is on its way out."""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self._pid)
            for _ in range(200):
                # A process that is exiting gives up its memory before it closes its files.
                if process.status() == "zombie" or process.memory_info().vms == 0:
                    return False
                time.sleep(0.001)
            return True
        return False
