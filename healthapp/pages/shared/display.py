"""Statuses, zones and times, as every page shows them."""

import re

from django.utils.html import format_html
from django.utils.safestring import SafeString

from healthapp.wording import NOTHING, STATUS_LEVELS, ZONE_WORDS, day, duration, when

__all__ = ["NOTHING", "ZONE_WORDS", "day", "duration", "status_badge", "tag", "when", "zone_badge"]


def _badge(level: str, word: str) -> SafeString:
    return format_html('<span class="level level-{}">{}</span>', level, word)


def status_badge(status: str) -> SafeString:
    return _badge(STATUS_LEVELS.get(status, "unknown"), str(status or "unknown").capitalize())


def zone_badge(zone: str) -> SafeString:
    return _badge(zone, ZONE_WORDS[zone]) if zone in ZONE_WORDS else SafeString(NOTHING)


def tag(word: str, tone: str = "plain") -> SafeString:
    """A word such as "Simulated" or "Retired". Tones: plain, info, good, warning, bad."""
    return format_html('<span class="tag tag-{}">{}</span>', tone, word)


def position(name: str) -> str:
    """Such as "engine 1" for `engine1`."""
    return re.sub(r"(?<=[a-z])(?=\d+$)|_", " ", name)
