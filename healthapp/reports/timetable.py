"""When a cron expression falls due in a time zone, and how to say so."""

import calendar
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from functools import cache
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.utils import timezone

LAST_DAY = "L"
_SIMPLE = re.compile(r"(\d+) (\d+) (?:\* \* (?P<weekday>[*0-6])|(?P<day>\d+|L) \* \*)")
# Cron counts from Sunday.
WEEKDAYS = [(str((number + 1) % 7), name) for number, name in enumerate(calendar.day_name)]


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def check(cron: str, zone: str) -> None:
    if zone not in time_zones():
        raise ValidationError({"timezone": "Name a time zone such as Europe/London or UTC."})
    if len(cron.split()) != 5:
        raise ValidationError(
            {"cron": "Give five fields: minute, hour, day of month, month and day of week."}
        )
    try:
        coming = next_times(cron, zone, timezone.now())
    except CronSimError as error:
        raise ValidationError({"cron": f"{error}."}) from error
    if not coming:
        raise ValidationError({"cron": "That time never comes."})


def _times(cron: str, zone: str, start: datetime, reverse: bool = False) -> Iterator[datetime]:
    """A set time that the clocks skip falls due just after the gap; one they repeat, once."""
    for local in CronSim(cron, start.astimezone(ZoneInfo(zone)), reverse=reverse):
        moment = local.astimezone(UTC)
        # From inside a repeated hour, cronsim may give a time in the other pass through it.
        if moment < start if reverse else moment > start:
            yield moment


def next_times(cron: str, zone: str, after: datetime, count: int = 1) -> list[datetime]:
    return list(islice(_times(cron, zone, after), count))


def previous_time(cron: str, zone: str, before: datetime) -> datetime | None:
    return next(_times(cron, zone, before, reverse=True), None)


def cron_for(repeat: str, at: time, weekday: str, day: str) -> str:
    days = {"daily": "* * *", "weekly": f"* * {weekday}", "monthly": f"{day} * *"}
    return f"{at.minute} {at.hour} {days[repeat]}"


def choices_in(cron: str) -> dict[str, Any]:
    """What `cron_for` would make it from, where it is that simple."""
    match = _SIMPLE.fullmatch(cron)
    if not match or ((match["day"] or "").isdigit() and int(match["day"]) > 28):
        return {"repeat": "cron"}
    at = time(int(match[2]), int(match[1]))
    if match["day"]:
        return {"repeat": "monthly", "at": at, "day": match["day"]}
    if match["weekday"] == "*":
        return {"repeat": "daily", "at": at}
    return {"repeat": "weekly", "at": at, "weekday": match["weekday"]}


def in_words(cron: str, zone: str) -> str:
    return f"{CronSim(cron, timezone.now()).explain()}, {zone}"
