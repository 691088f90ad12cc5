"""A sentence that has not been given a language yet, so that stored results suit either."""

from msgspec import Struct

from mctd.student.language import Texts


class Message(Struct, frozen=True, omit_defaults=True):
    key: str  # In the students' catalogues.
    values: dict[str, str] = {}

    @property
    def quotes_code(self) -> bool:
        """Whether it is about a line that does not parse."""
        return "code" in self.values

    def say(self, lang: str) -> str:
        return Texts(lang)(self.key, **self.values)


def message(key: str, /, **values: object) -> Message:
    return Message(key, {name: str(value) for name, value in values.items()})


def location(path: str, cell: int | None, line: int | str) -> str:
    """`mc.py:12`, or `work.ipynb[4]:12`. It reads the same in every language."""
    return f"{path}:{line}" if cell is None else f"{path}[{cell}]:{line}"
