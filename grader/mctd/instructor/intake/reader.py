"""The way into a download, which keeps its zip open from one student to the next."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from mctd.instructor.intake.entry import Entry, Route
from mctd.student.errors import UnusableInput
from mctd.student.submission import limits
from mctd.student.submission.archive import (
    DAMAGE,
    SUBMIT_COMMENT,
    IndexTooLarge,
    open_zip,
    zip_tree,
)
from mctd.student.submission.files import read_folder
from mctd.student.submission.sources import Submission
from mctd.student.submission.tree import File, Node, Refused, listing, on_disk

_CLASS_INDEX_BYTES = 200 * limits.MB  # Over a million names.


class Reader:
    """One for each process. It opens nothing until it is first used."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._listings: dict[Route, dict[str, Node]] = {}
        self._zips = ExitStack()
        self.packed_by_submit: set[Route] = set()  # Among the zips that have been listed.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listings.clear()
        self._zips.close()

    def read(self, entry: Entry) -> Submission:
        files = {part.name: self.node(part.route) for part in entry.parts}
        whole = files.get("")
        return read_folder(whole if isinstance(whole, dict | Path) else files)

    def node(self, route: Route) -> Node:
        if not route:
            return on_disk(self._source)
        return self.inside(route[:-1]).get(route[-1], Refused("not_found"))

    def inside(self, route: Route) -> dict[str, Node]:
        """What a folder or zip holds. It raises `UnusableInput` when that cannot be opened."""
        if route not in self._listings:
            try:
                self._listings[route] = self._list(route)
            except (*DAMAGE, OSError, IndexTooLarge) as error:
                raise UnusableInput(
                    f"{self._source.joinpath(*route)} cannot be read as a folder or zip"
                    f" ({error}); download it again, or unpack it and give the folder."
                ) from None
        return self._listings[route]

    def _list(self, route: Route) -> dict[str, Node]:
        node = self.node(route)
        if isinstance(node, Refused):
            raise ValueError(node.reason.replace("_", " "))
        if not isinstance(node, File):
            return listing(node)
        if not node.on_disk and node.size > limits.INNER_ZIP_BYTES:
            raise ValueError("too large for a zip inside a zip")
        # A zip that lies inside the source may be a student's.
        index_bytes = limits.ZIP_INDEX_BYTES if route else _CLASS_INDEX_BYTES
        archive = self._zips.enter_context(open_zip(node, index_bytes))
        if archive.comment == SUBMIT_COMMENT:
            self.packed_by_submit.add(route)
        return zip_tree(archive)
