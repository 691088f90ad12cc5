"""The entry point of a fork server or, where there is no fork, of a single worker."""

import os
import shutil
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from mctd.student.worker.serve import serve


def main(library_path: list[str], scratch: str, kind: str, control: str, *preload: str) -> None:
    """`library_path` is the standard library's part of `sys.path`."""
    warnings.simplefilter("ignore")
    for module in preload:
        import_module(module)
    if control:
        from mctd.student.worker import fork_server

        try:
            with suppress(ConnectionError):  # The judge was killed.
                fork_server.run(
                    socket.socket(fileno=int(control)), Path(scratch), kind, library_path
                )
        finally:
            shutil.rmtree(Path(scratch).parent, ignore_errors=True)
        os._exit(0)
    # The pipes move out of the way of anything that the student reads or prints.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.path[:] = library_path
    os.chdir(scratch)
    serve(incoming, outgoing)
