"""People's names, compared across the ways in which LMSs, registrars and students write them."""

import re
import unicodedata

_MOST_WORDS = 10


def words(name: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", unaccented))


def spellings(name: str) -> set[str]:
    """`Mara Quill` is also `Quill, Mara` and Canvas's `quillmara`; `林晓舟` is also `晓舟 林`."""
    parts = words(name)[:_MOST_WORDS]
    if len(parts) == 1 and len(parts[0]) > 2 and is_chinese(parts[0]):
        parts = list(parts[0][:_MOST_WORDS])
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def is_chinese(text: str) -> bool:
    return bool(re.fullmatch(r"[\u4e00-\u9fff]+", text))


def differ(submitted: str, listed: str) -> bool:
    """Whether both names are there, and neither holds the other."""
    spelling, known = "".join(words(submitted)), spellings(listed)
    return bool(known) and not any(spelling in each or each in spelling for each in known)


def plainly_differ(submitted: str, listed: str) -> bool:
    """As `differ`, except where one could be the other's romanisation."""
    romanised = ("".join(words(name)).isascii() for name in (submitted, listed))
    return len(set(romanised)) == 1 and differ(submitted, listed)
