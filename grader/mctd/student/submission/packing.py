"""The zip that `mctd submit` writes."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from mctd.student.saving import save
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
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = SUBMIT_COMMENT
        for name, data in files.items():
            archive.writestr(name, data)
            archive.getinfo(name).external_attr = _READABLE_FILE << 16
    save(out, stream.getvalue())
