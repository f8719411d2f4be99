"""Zones, times and lengths of time, as pages and reports word them."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from diagnostics.flight import wording

NOTHING = "—"

ZONE_WORDS = {
    "safe": "Safe",
    "notify": "Notify (advisory)",
    "alarm": "Alarm (caution)",
    "auto": "Auto (red line)",
}
STATUS_LEVELS = {
    "healthy": "safe",
    "watch": "notify",
    "service": "alarm",
    "inspect": "auto",
}


def day(moment: date | None) -> str:
    if isinstance(moment, datetime):
        moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%b %Y}" if moment else NOTHING


def when(moment: datetime | None) -> str:
    """In UTC, as logbooks are kept."""
    return f"{day(moment)}, {moment.astimezone(UTC):%H:%M} UTC" if moment else NOTHING


def duration(seconds: float | None) -> str:
    return wording.duration(seconds) if isinstance(seconds, int | float) else NOTHING


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 10) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def one_line(text: str) -> str:
    """For a subject, in which a mail reader would decode "=?…?=" into other text."""
    plain = "".join(each if each.isprintable() else " " for each in text)
    return " ".join(plain.split()).replace("=?", "= ?")
