"""Stand-ins on the students' side, where there is no reference to ask.

They replay what the reference's prerequisites returned while it worked through the early public
cases. A caller that asks something else gets no answer, and is left waiting.
"""

from functools import cache

from msgspec import json

from mctd.student.calls import Call, Table
from mctd.student.checks.cases import PUBLIC
from mctd.student.contract import FUNCTIONS

FILE = PUBLIC / "prerequisites.json"
Exchange = tuple[Call, list[Table]]


def answer(call: Call) -> list[Table] | None:
    V = call.arguments.get("V", [])
    for recorded, tables in _exchanges().get(_key(call), []):
        # The caller's own arithmetic may round differently from the reference's.
        pairs = zip(V, recorded.arguments.get("V", []), strict=True)
        if all(abs(got - want) <= 1e-10 * (1 + abs(want)) for got, want in pairs):
            return tables
    return None


@cache
def _exchanges() -> dict[object, list[Exchange]]:
    index: dict[object, list[Exchange]] = {}
    for exchange in json.decode(FILE.read_bytes(), type=list[Exchange]):
        index.setdefault(_key(exchange[0]), []).append(exchange)
    return index


def _key(call: Call) -> object:
    others = [call.argument(name) for name in FUNCTIONS[call.function].parameters if name != "V"]
    hashable = (tuple(value) if isinstance(value, list) else value for value in others)
    return call.function, call.n_states, *hashable
