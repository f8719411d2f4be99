"""When an interval falls due for a component."""

import calendar
import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from diagnostics.flight.positions import is_engine
from healthapp.maintenance.meters.loading import Meters
from healthapp.maintenance.meters.meter import DAY, QUANTITIES, Meter, Quantity, Use
from healthapp.maintenance.models import OWN_METER, DueItem, Interval
from healthapp.maintenance.places import Places, Stay

SOON_DAYS = 30
SOON_SHARE = 0.1  # of the interval, however little the aircraft has flown lately
FURTHEST_DAYS = 36_500
NEVER_DONE = "Not recorded as done. Record when it last was, or the part's total since new."


@dataclass(frozen=True)
class _Limit:
    by: str
    due_on: date | None = None
    passed: bool = False
    near: bool = False
    unknown: str = ""  # why


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def forecast(start: float, left: float, daily_use: float) -> date | None:
    if left > 0 and left >= daily_use * FURTHEST_DAYS:
        return None
    days = left / daily_use if left > 0 else 0
    return datetime.fromtimestamp(start + days * DAY, UTC).date()


class Counter:
    """Counts one component's use, on whichever aircraft it was."""

    def __init__(self, component_id: int, places: Places, meters: Meters) -> None:
        self.component_id, self.places, self.meters = component_id, places, meters

    def item(self, interval: Interval, done: datetime | None, today: date) -> DueItem:
        item = DueItem(
            component_id=self.component_id, interval=interval, work=interval.name, last_done=done
        )
        limits = [self._by_use(item, interval, q) for q in QUANTITIES if getattr(interval, q)]
        if interval.months or interval.days:
            limits.append(self._by_calendar(interval, done, today))
        first = min(limits, key=lambda limit: (not limit.passed, limit.due_on or date.max))
        item.due_on = item.planned_on = first.due_on
        item.due_by = first.by if first.due_on else ""
        notes = list(dict.fromkeys(limit.unknown for limit in limits if limit.unknown))
        days = (first.due_on - today).days if first.due_on else math.inf
        if first.passed:
            item.state = DueItem.State.OVERDUE
        elif days <= SOON_DAYS or any(limit.near for limit in limits):
            item.state = DueItem.State.SOON
        else:
            item.state = DueItem.State.UNKNOWN if notes else DueItem.State.LATER
        if days < 0 and not first.passed:
            notes.append("The forecast date has passed with no newer data. Read the meter.")
        elif not notes and not first.due_on:
            notes.append("There is no recent use to forecast a date from.")
        item.reason = " ".join(notes)
        return item

    def since_new(self, kind: str, quantity: Quantity) -> Use | None:
        """Its own last total, and what it has run since."""
        totals = self.meters.typed(self.component_id, OWN_METER, quantity)
        if not totals:
            return None
        use = self._use_since(totals[-1].time, kind, quantity)
        return use and use + Use(totals[-1].value, logged=totals[-1].value)

    def _by_use(self, item: DueItem, interval: Interval, quantity: Quantity) -> _Limit:
        done, limit = item.last_done, getattr(interval, quantity)
        if done:
            use = self._use_since(done.timestamp(), interval.meter, quantity)
        elif self.meters.typed(self.component_id, OWN_METER, quantity):
            use = self.since_new(interval.meter, quantity)
        else:
            return _Limit(quantity, unknown=NEVER_DONE)
        meter_name = interval.get_meter_display().lower().removeprefix("the ")
        if use is None:
            return _Limit(quantity, unknown=f"The {meter_name} has no reading of {quantity}.")
        left = round(limit - use.amount, 2)
        if not use.complete and left > 0:
            why = f"The {meter_name} has no reading of {quantity} from when the count began."
            return _Limit(quantity, unknown=why)
        setattr(item, f"{quantity}_left", left)
        if quantity == "hours":
            item.hours_estimated = round(use.estimated, 2)
            item.hours_without_logs = round(use.without_logs, 2)
        due_on = self._forecast(interval.meter, quantity, left, done)
        return _Limit(quantity, due_on, passed=left <= 0, near=left <= limit * SOON_SHARE)

    def _by_calendar(self, interval: Interval, done: datetime | None, today: date) -> _Limit:
        start = done.astimezone(UTC).date() if done else self._new_on()
        if start is None:
            return _Limit("calendar", unknown=NEVER_DONE)
        by_months = add_months(start, interval.months) if interval.months else date.max
        by_days = start + timedelta(interval.days) if interval.days else date.max
        due_on = min(by_months, by_days)
        return _Limit("calendar", due_on, passed=due_on < today)

    def _new_on(self) -> date | None:
        totals = self.meters.typed(self.component_id, OWN_METER, "hours")
        if totals and totals[0].value == 0:
            return datetime.fromtimestamp(totals[0].time, UTC).date()
        return None

    def _use_since(self, start: float, kind: str, quantity: Quantity) -> Use | None:
        if kind == OWN_METER or not any(self.places.stays(self.component_id)):
            return self.meters.get(self.component_id, OWN_METER, quantity).between(start, math.inf)
        total = Use()
        for stay in self.places.stays(self.component_id, start):
            use = self._meter(stay, kind, quantity).between(stay.start, stay.end)
            if use is None:
                return None
            total += use
        return total

    def _forecast(
        self, kind: str, quantity: Quantity, left: float, done: datetime | None
    ) -> date | None:
        stay = self.places.now(self.component_id)
        if stay and kind != OWN_METER:
            meter, since = self._meter(stay, kind, quantity), stay.start
        else:
            meter, since = self.meters.get(self.component_id, OWN_METER, quantity), -math.inf
        if not meter.marks or self.places.taken_off(self.component_id):
            return None
        start = max(meter.known_until, since, done.timestamp() if done else since)
        return forecast(start, left, meter.daily_use())

    def _meter(self, stay: Stay, kind: str, quantity: Quantity) -> Meter:
        name = kind
        if kind == Interval.Meter.ENGINE:
            name = stay.position if is_engine(stay.position) else "engine1"
        return self.meters.get(stay.aircraft_id, name, quantity)
