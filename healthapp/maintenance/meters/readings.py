"""Typed meter readings."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import Aircraft, Component, Installation
from healthapp.fleet.placement import Placement
from healthapp.fleet.reassessment import THE_BEGINNING
from healthapp.maintenance.due.store import note_change
from healthapp.maintenance.meters.loading import marks_around
from healthapp.maintenance.meters.meter import DAY, QUANTITIES, Mark, Quantity, follows
from healthapp.maintenance.models import METERS, OWN_METER, Reading
from healthapp.maintenance.rights import require_right

CLOCK_SLACK = timedelta(minutes=5)


def checked_time(time: datetime | None) -> datetime:
    now = timezone.now()
    if time and time > now + CLOCK_SLACK:
        raise ValidationError({"time": "This is in the future. Times are in UTC."})
    if time and time < THE_BEGINNING:
        raise ValidationError({"time": "This is before 1900. Write the year in full."})
    return min(time or now, now)


def meter_choices(fleet: QuerySet[Aircraft]) -> dict[str, str]:
    """The airframe's meter, engine 1's, and that of each other engine that these have had."""
    places = Installation.objects.filter(aircraft__in=fleet).order_by()
    present = {"airframe", "engine1", *places.values_list("position", flat=True).distinct()}
    return {name: words for name, words in METERS.items() if name in present - {OWN_METER}}


@transaction.atomic
def add_reading(
    user: User | None,
    aircraft: Aircraft | None = None,
    component: Component | None = None,
    meter: str = "",
    time: datetime | None = None,
    **fields: Any,
) -> Reading:
    """Of one of an aircraft's meters, or of a component's own total since new."""
    if (aircraft is None) == (component is None):
        raise ValidationError("Choose either an aircraft or a component.")
    meter = meter or ("airframe" if aircraft else OWN_METER)
    if (meter == OWN_METER) != (component is not None):
        raise ValidationError({"meter": "A component has its own total, and an aircraft the rest."})
    reading = Reading(
        aircraft=aircraft,
        component=component,
        meter=meter,
        time=checked_time(time),
        recorded_by=user,
        **fields,
    )
    if reading.hours is None and reading.cycles is None:
        raise ValidationError({"hours": "Enter hours, cycles or both."})
    if reading.hours is not None:
        saving.require_number("hours", reading.hours)
    saving.validate(reading)
    if aircraft and meter not in meter_choices(Aircraft.objects.filter(pk=aircraft.pk)):
        raise ValidationError({"meter": f"{aircraft} has no {METERS[meter].lower()}."})
    for quantity in QUANTITIES:
        if (value := getattr(reading, quantity)) is not None and not reading.new_meter:
            marks = marks_around(reading, quantity)
            _check_fits(Mark(reading.time.timestamp(), value), marks, quantity)
    saving.add(user, reading, meter=meter, hours=reading.hours, cycles=reading.cycles)
    note_change(_governed_by(reading))
    return reading


@transaction.atomic
def void_reading(user: User | None, reading: Reading) -> None:
    reading.refresh_from_db()
    if reading.voided_at:
        raise ValidationError("This reading is void already.")
    if reading.action:
        require_right(user, reading.action)
        if not reading.of_part_fitted:
            raise ValidationError("This reading is part of a work entry. Correct that entry.")
    take_back(user, reading)


def take_back(user: User | None, reading: Reading) -> None:
    saving.change(user, reading, "voided", voided_at=timezone.now())
    note_change(_governed_by(reading))


def _governed_by(reading: Reading) -> QuerySet[Component]:
    if reading.aircraft_id is None:
        return Component.objects.filter(pk=reading.component_id or 0)
    ever_on_board = Placement(reading.aircraft_id).installations
    return Component.objects.filter(pk__in=[each.component_id for each in ever_on_board])


def _check_fits(mark: Mark, marks: list[Mark], quantity: Quantity) -> None:
    """A slip of the finger would move every due date, so it must fit between its neighbours."""
    before = [each for each in marks if each.time <= mark.time][-1:]
    after = [each for each in marks if each.time > mark.time][:1]
    neighbours = before + [each for each in after if not each.new_meter]
    clashes = [each for each in neighbours if not _agree(mark, each, quantity)]
    if len(neighbours) == 2 and len(clashes) == 1 and not follows(before[0], after[0], quantity):
        return  # the meter was changed between them, and this is one of the two
    if clashes:
        then = datetime.fromtimestamp(clashes[0].time, UTC)
        message = (
            f"{mark.value:,.10g} cannot be on the meter that read {clashes[0].value:,.10g} on "
            f"{then:%Y-%m-%d %H:%M} UTC. Check the figure and the date. If the meter was changed, "
            "enter a meter reading that says so."
        )
        raise ValidationError({quantity: message})


def _agree(mark: Mark, other: Mark, quantity: Quantity) -> bool:
    """A logbook's date does not say whether it was before or after that day's logs."""
    earlier, later = (other, mark) if other.time <= mark.time else (mark, other)
    same_day = other.source != "typed" and later.time - earlier.time < DAY
    return follows(earlier, later, quantity) or (same_day and follows(later, earlier, quantity))
