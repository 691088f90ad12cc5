"""The times of handing in, as each tool writes them."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_ISO = re.compile(r"(\d{4}-\d\d-\d\d[ T][\d:.]+)\s*(\S*)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPOKEN = re.compile(
    r"(?:(?P<month>[a-z]{3,})\.? (?P<day>\d\d?)|(?P<day_first>\d\d?) (?P<month_last>[a-z]{3,})\.?)"
    r",? (?P<year>\d{4}),? (?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)\s?(?P<half>[ap]m)?"
)


def iso_time(text: str) -> datetime | None:
    """`2026-03-09 10:04:51.12` and then `UTC`, `Z`, `+08:00`, `Asia/Shanghai` or nothing."""
    if not (found := _ISO.fullmatch(text.strip())):
        return None
    clock, zone = found.groups()
    try:
        if zone in ("UTC", "GMT"):  # Windows may have no table of zones.
            return datetime.fromisoformat(clock).replace(tzinfo=UTC)
        if zone in ("", "Z") or zone[0] in "+-":
            return datetime.fromisoformat(clock + zone)
        return datetime.fromisoformat(clock).replace(tzinfo=ZoneInfo(zone))
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return None


def spoken_time(text: str) -> datetime | None:
    """`Mar 9, 2026 604 PM`. `strptime` would follow the locale, and read `111 PM` as 23:01."""
    if not (found := _SPOKEN.fullmatch(" ".join(text.lower().split()))):
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    try:
        month = _MONTHS.index((found["month"] or found["month_last"])[:3]) + 1
        day = int(found["day"] or found["day_first"])
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None
