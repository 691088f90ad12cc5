"""What the judge and a worker say to each other: length-prefixed MessagePack, never pickles."""

import struct
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, msgpack

from mctd.student.calls import Call, Malformed, Place, Raised, Returned, Stopped, Table, Trace
from mctd.student.message import Message
from mctd.student.submission.sources import Source

MAX_REPLY_BYTES = 8 << 20
HEADER = struct.Struct("<I")


class _Tagged(Struct, frozen=True, tag=str.lower):
    pass


class Open(_Tagged, frozen=True):
    """Read these sources without running them. The reply is a `Survey`."""

    sources: tuple[Source, ...]


class Load(_Tagged, frozen=True):
    """Define the student's functions afresh. The reply is `Loaded`."""

    stand_ins: tuple[str, ...] = ()  # Functions whose calls go to the judge as an `Ask`.
    as_lists: bool = False  # Whether a stand-in returns lists rather than arrays.
    skip: tuple[Place, ...] = ()  # Top-level statements that stopped an earlier worker.
    plain_only: bool = False  # After too many of those: run only definitions and constants.


class Calls(_Tagged, frozen=True):
    """The replies are `Ended`, until every call has its outcome."""

    calls: list[Call]
    one_by_one: bool = False  # Whether each outcome is sent before the next call begins.


class Task(_Tagged, frozen=True):
    """Call a preloaded `module:function` of the kit with the student's functions."""

    target: str
    arguments: dict[str, Any]


class Answer(_Tagged, frozen=True):
    tables: list[Table] | None  # None when the judge has no answer to an `Ask`.
    refusal: str = ""  # Why the arguments make no sense, if so.


class Started(_Tagged, frozen=True):
    """A worker's first word. On Windows, the process that the judge started is only a launcher."""

    pid: int


class Survey(_Tagged, frozen=True):
    """What the sources define. It is sent before any student code has run, so it can be trusted."""

    states: dict[str, Literal["written", "todo", "missing"]]
    places: dict[str, Place]
    problems: dict[str, Message]  # Why a function is missing.
    files: list[str]
    notes: list[Message]
    flags: list[Message]
    has_round_number: bool = False  # See `Case.costly`.


class Loaded(_Tagged, frozen=True):
    errors: list[Raised]  # From top-level statements; loading went on without them.
    # Each function's defaults, where they are plain numbers.
    defaults: dict[str, dict[str, float]]


class Whereabouts(_Tagged, frozen=True):
    """Where slow code is now, in case it never comes back."""

    trace: Trace


class Ended(_Tagged, frozen=True):
    """The next few outcomes. Sending each by itself would cost more than most calls do."""

    outcomes: Annotated[list[Returned | Malformed | Raised], Meta(min_length=1)]


class Ask(_Tagged, frozen=True):
    call: Call


class Performed(_Tagged, frozen=True):
    value: Any


Request = Open | Load | Calls | Task | Answer
Reply = Started | Survey | Loaded | Whereabouts | Ask | Performed | Ended | Raised | Stopped

decode_request = msgpack.Decoder(Request).decode
decode_reply = msgpack.Decoder(Reply).decode
_encode = msgpack.Encoder().encode


def frame(message: Request | Reply) -> bytes:
    body = _encode(message)
    return HEADER.pack(len(body)) + body
