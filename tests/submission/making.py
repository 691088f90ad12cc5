"""Folders, zips and notebooks, built from `{path: text or bytes}`."""

import io
import json
import zipfile


class _RawName(zipfile.ZipInfo):
    """A member whose name is stored in `encoding`, without the flag that declares UTF-8."""

    encoding = "gbk"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), self.flag_bits


def zipped(files, names_in=None, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            if names_in:
                name = _RawName(name)
                name.encoding = names_in
            archive.writestr(name, data, method)
    return stream.getvalue()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        path = folder / name
        if name.endswith("/"):
            path.mkdir(parents=True, exist_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def inside(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def notebook(*cells):
    """A cell is its code, or a whole cell as a dict."""
    cells = [
        {"cell_type": "code", "source": cell.splitlines(True)} if isinstance(cell, str) else cell
        for cell in cells
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1, ensure_ascii=False)


def texts(submission):
    return {s.path: "".join(cell.text for cell in s.cells) for s in submission.sources}


def causes(submission):
    """Each problem's cause, once it has been said in both languages."""
    assert all(problem.say("en") != problem.say("zh") for problem in submission.problems)
    return [problem.key.removeprefix("files.") for problem in submission.problems]
