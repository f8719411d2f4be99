"""Statuses, zones and times, as every page shows them."""

from datetime import UTC, date, datetime

from django.utils.html import format_html
from django.utils.safestring import SafeString

NOTHING = "—"

ZONE_WORDS = {
    "safe": "Safe",
    "notify": "Notify (advisory)",
    "alarm": "Alarm (caution)",
    "auto": "Auto (red line)",
}
_LEVELS = {
    "healthy": "safe",
    "watch": "notify",
    "service": "alarm",
    "inspect": "auto",
}


def _badge(level: str, word: str) -> SafeString:
    return format_html('<span class="level level-{}">{}</span>', level, word)


def status_badge(status: str) -> SafeString:
    return _badge(_LEVELS.get(status, "unknown"), str(status or "unknown").capitalize())


def zone_badge(zone: str) -> SafeString:
    return _badge(zone, ZONE_WORDS[zone]) if zone in ZONE_WORDS else SafeString(NOTHING)


def tag(word: str, tone: str = "plain") -> SafeString:
    """A word such as "Simulated" or "Retired". Tones: plain, info, good, warning, bad."""
    return format_html('<span class="tag tag-{}">{}</span>', tone, word)


def day(moment: date | None) -> str:
    if isinstance(moment, datetime):
        moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%b %Y}" if moment else NOTHING


def when(moment: datetime | None) -> str:
    """In UTC, as logbooks are kept."""
    return f"{day(moment)}, {moment.astimezone(UTC):%H:%M} UTC" if moment else NOTHING


def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return NOTHING
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60:02} min"
    if minutes:
        return f"{minutes} min {rest} s" if rest and minutes < 10 else f"{minutes} min"
    return f"{rest} s"
