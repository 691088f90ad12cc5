"""The zip that `mctd submit` writes."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from mctd.student.submission.archive import DAMAGE, SUBMIT_COMMENT

_READABLE_FILE = 0o100644  # Whoever unzips it need not be whoever grades it.


def written_by_submit(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == SUBMIT_COMMENT
    except DAMAGE:
        return False


def write_zip(out: Path, files: Mapping[str, bytes]) -> None:
    """An earlier zip stays whole until the new one is."""
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".mctd-{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.comment = SUBMIT_COMMENT
                for name, data in files.items():
                    archive.writestr(name, data)
                    archive.getinfo(name).external_attr = _READABLE_FILE << 16
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
