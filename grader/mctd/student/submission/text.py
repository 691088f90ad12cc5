"""Bytes as editors, spreadsheets and zip tools save them, as text."""

from charset_normalizer import from_bytes

# Bytes are hardly ever valid in these by chance, so being valid outranks the library's
# statistics, which have little to go on in a file with one Chinese comment.
_STRICT = ("utf_8", "utf_16", "gb2312")


def decode(data: bytes, western: str = "cp1252") -> str:
    """The text, without its byte-order mark. It never fails: any bytes are valid Latin-1."""
    encodings = [*_STRICT, "gb18030", western, "latin_1"]
    readings = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    likeliest = min(
        readings,
        key=lambda reading: [name not in reading.could_be_from_charset for name in _STRICT],
    )
    # Python's GB2312 table differs from Windows' in the dash, and in the dot that parts a name.
    return data.decode("gb18030") if likeliest.encoding == "gb2312" else str(likeliest)
