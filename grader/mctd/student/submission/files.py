"""Find and read every module and notebook that could be the student's."""

import errno
from pathlib import Path

from mctd.student.message import Message, message
from mctd.student.submission import limits
from mctd.student.submission.archive import (
    DAMAGE,
    SUBMIT_COMMENT,
    IndexTooLarge,
    open_zip,
    read_bytes,
    zip_tree,
)
from mctd.student.submission.cells import Unreadable, code_size, read_cells
from mctd.student.submission.kinds import Kind, is_clutter, is_kit, kind_of
from mctd.student.submission.sources import Source, Submission
from mctd.student.submission.tree import File, Folder, Node, Refused, disk_name, listing, on_disk

Originals = dict[Source, bytes]

_NAMES_SHOWN = 5
_PROBLEMS_SHOWN = 20


def read_submission(path: Path, originals: Originals | None = None) -> Submission:
    """Read a folder, module, notebook or zip. What goes wrong is in `problems`, never raised.

    `originals`, when given, is filled with the bytes that each source was read from.
    """
    name = disk_name(path.name)
    try:
        node = on_disk(path)
    except OSError:
        node = Refused("unreadable")
    if isinstance(node, Refused):
        return Submission((), (message(f"files.{node.reason}", file=name),))
    if isinstance(node, File):
        return read_folder({name: node}, originals=originals)
    return read_folder(node, working_copy=True, originals=originals)


def read_folder(
    folder: Folder, working_copy: bool = False, originals: Originals | None = None
) -> Submission:
    """In a `working_copy` the loose files are all the work, whatever `submit` once packed."""
    search = _Search(originals)
    try:
        search.visit("", "", folder, zips=0)
    except _OverLimit as over:
        return Submission((), (over.problem,))
    sources = sorted(search.sources + search.still_current(working_copy), key=lambda s: s.path)
    problems = search.problems[:_PROBLEMS_SHOWN]
    if not sources and not problems:
        problems = [_no_code(search.other_files)]
    return Submission(tuple(sources), tuple(problems))


def _no_code(files: list[str]) -> Message:
    if not files:
        return message("files.empty")
    more = ["…"] if len(files) > _NAMES_SHOWN else []
    return message("files.no_code", files=", ".join(files[:_NAMES_SHOWN] + more))


class _OverLimit(Exception):
    """Marking the part that fits would give a wrong mark, so nothing is marked."""

    def __init__(self, reason: str, limit: int) -> None:
        self.problem = message(f"files.{reason}", limit=limit)


class _Search:
    def __init__(self, originals: Originals | None) -> None:
        self._originals = originals
        self.sources: list[Source] = []
        self.problems: list[Message] = []
        self.other_files: list[str] = []
        self._packed_by_submit: list[Source] = []
        self._files = self._code_files = self._read_bytes = self._code_bytes = 0

    def still_current(self, working_copy: bool) -> list[Source]:
        """What `mctd submit` packed, less the files that the student has gone on editing."""
        if working_copy and self.sources:
            return []
        loose = {source.path.rpartition("/")[2] for source in self.sources}
        return [s for s in self._packed_by_submit if s.path.rpartition("/")[2] not in loose]

    def visit(self, path: str, name: str, node: Node, zips: int, alone: bool = False) -> None:
        self._files += 1
        if self._files > limits.FILES:
            raise _OverLimit("too_many_files", limits.FILES)
        try:
            if isinstance(node, Refused):
                raise Unreadable(node.reason)
            if isinstance(node, File):
                self._file(path, kind_of(name), node, zips, alone)
            elif path.count("/") >= limits.FOLDER_DEPTH:
                raise Unreadable("too_deep")
            elif not is_kit(name, holds := listing(node)):
                self._folder(path, holds, zips)
        except Unreadable as error:
            self._report(error.reason, file=path, **error.values)
        except IndexTooLarge:
            self._report("zip_index", file=path)
        except DAMAGE:
            self._report("bad_zip", file=path)
        except OSError as error:
            # A damaged zip can ask for a place before its own start.
            damaged = error.errno == errno.EINVAL
            self._report("bad_zip" if damaged else "unreadable", file=path or ".")

    def _folder(self, path: str, holds: dict[str, Node], zips: int) -> None:
        names = sorted(name for name in holds if not is_clutter(name, holds))
        for name in names:
            inner = f"{path}/{name}" if path else name
            self.visit(inner, name, holds[name], zips, alone=not path and len(names) == 1)

    def _file(self, path: str, kind: Kind, file: File, zips: int, alone: bool) -> None:
        if kind == "other_archive":
            raise Unreadable("other_archive")
        if kind == "other":
            _check_size(file, limits.OTHER_FILE_BYTES)
            self.other_files.append(path)
            return
        self._code_files += 1
        if self._code_files > limits.CODE_FILES:
            raise _OverLimit("too_many_code_files", limits.CODE_FILES)
        if kind == "zip":
            # A submission that is just one zip is named like the folder that it unpacks to.
            self._zip("" if alone else path, file, zips + 1)
            return
        self._allow_read(file, limits.NOTEBOOK_BYTES)
        data = read_bytes(file)
        source = Source(path, read_cells(data, named_notebook=kind == "notebook"))
        self._code_bytes += code_size(source.cells)
        if self._code_bytes > limits.TOTAL_CODE_BYTES:
            raise _OverLimit("too_much_code_in_all", limits.TOTAL_CODE_BYTES // limits.MB)
        self.sources.append(source)
        if self._originals is not None:
            self._originals[source] = data

    def _zip(self, path: str, file: File, zips: int) -> None:
        if zips > limits.ZIP_DEPTH:
            raise Unreadable("too_deep")
        if not file.on_disk:
            self._allow_read(file, limits.INNER_ZIP_BYTES)
        first = len(self.sources)
        with open_zip(file, limits.ZIP_INDEX_BYTES) as archive:
            self._folder(path, zip_tree(archive), zips)
            if archive.comment == SUBMIT_COMMENT:
                self._packed_by_submit += self.sources[first:]
                del self.sources[first:]

    def _allow_read(self, file: File, limit: int) -> None:
        _check_size(file, limit)
        self._read_bytes += file.size
        if self._read_bytes > limits.TOTAL_READ_BYTES:
            raise _OverLimit("too_large_in_all", limits.TOTAL_READ_BYTES // limits.MB)

    def _report(self, reason: str, **values: object) -> None:
        self.problems.append(message(f"files.{reason}", **values))


def _check_size(file: File, limit: int) -> None:
    if file.size > limit:
        raise Unreadable("too_large", size=-(-file.size // limits.MB), limit=limit // limits.MB)
