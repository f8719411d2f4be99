"""Work that poor health or a short remaining life calls for. It only ever comes earlier."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q

from healthapp.fleet.models import Zone
from healthapp.health.gathering import open_alerts
from healthapp.learning import verdicts
from healthapp.learning.models import Model
from healthapp.maintenance.due.by_interval import forecast
from healthapp.maintenance.meters.meter import Mark, Meter
from healthapp.maintenance.models import RAISING, Action, DueItem, Interval
from healthapp.recordings.models import Observation
from healthapp.wording import counted

DAYS_ALLOWED = {Zone.AUTO: 0, Zone.ALARM: 7}
State = DueItem.State


def called_for_by_alerts(component_ids: Collection[int], today: date) -> dict[int, DueItem]:
    """For each component its most pressing alert, counted from when that reached its zone."""
    alerts = open_alerts().filter(component__in=component_ids, zone__in=DAYS_ALLOWED)
    found: dict[int, DueItem] = {}
    for alert in alerts.annotate(raised=Max("events__time", filter=Q(events__act__in=RAISING))):
        due_on = (alert.raised or alert.opened_at).date() + timedelta(
            DAYS_ALLOWED[Zone(alert.zone)]
        )
        late = State.OVERDUE if due_on < today else State.SOON
        item = DueItem(
            component_id=alert.component_id,
            alert=alert,
            work="Inspect",
            state=State.NOW if alert.zone == Zone.AUTO else late,
            due_on=due_on,
            due_by="health",
            reason=f"{alert.get_zone_display()}: {alert.message}",
        )
        found[alert.component_id] = min(item, found.get(alert.component_id, item), key=urgency)
    return found


def called_for_by_life(component_ids: Collection[int]) -> dict[int, DueItem]:
    found: dict[int, DueItem] = {}
    for (component_id, _), rows in _lives(component_ids).items():
        if item := _shortest_life(component_id, rows):
            found[component_id] = min(item, found.get(component_id, item), key=urgency)
    return found


def bring_forward(items: list[DueItem], call: DueItem, kind: Interval.Kind) -> None:
    """Brings the next work of this kind forward. With none to move, the call is its own item."""
    alike = [item for item in items if item.interval and item.interval.kind == kind]
    item = min(alike, key=urgency, default=None)
    if item is None or item.state == State.UNKNOWN or urgency(item) <= urgency(call):
        items.append(call)
        return
    item.state, item.alert = call.state, call.alert
    if call.due_on and call.due_on < (item.due_on or date.max):
        item.due_on, item.due_by = call.due_on, call.due_by
    item.reason = f"Brought forward. {call.reason} {item.reason}".strip()


def urgency(item: DueItem) -> tuple[int, date]:
    return State.values.index(item.state), item.due_on or date.max


def _lives(component_ids: Collection[int]) -> dict[tuple[int, int], list[Any]]:
    """Each model's verdicts since the last overhaul, for components that it has found short."""
    approved = Model.objects.exclude(approved=None)
    models = [model.pk for model in approved if model.method.predicts_life]
    overhauled_since = Action.objects.filter(
        Q(after_cycle=None, time__gt=OuterRef("observation__time"))
        | Q(after_cycle__gte=OuterRef("observation__cycle")),
        component=OuterRef("component"),
        intervals__kind=Interval.Kind.REPLACEMENT,
        voided_at=None,
    )
    judged = verdicts.standing().filter(model__in=models, component__in=component_ids)
    short = judged.filter(attention=True).order_by().values("component")
    fields = ("component", "model", "attention", "low")
    own = ("observation__cycle", "observation__time", "observation__label")
    rows = judged.filter(~Exists(overhauled_since), component__in=short).order_by("order")
    found = defaultdict(list)
    for row in rows.values_list(*fields, *own, named=True):
        found[row.component, row.model].append(row)
    return found


def _shortest_life(component_id: int, rows: Sequence[Any]) -> DueItem | None:
    """A kinder verdict later on does not give back what an earlier one took."""
    ages = [row.observation__cycle for row in rows]
    if None in ages:
        ages = list(range(len(rows)))
    ends = [age + row.low for age, row in zip(ages, rows, strict=True) if row.attention]
    if not ends or rows[-1].observation__label == Observation.FAILED:
        return None
    left = max(round(min(ends) - ages[-1]), 0)
    reason = f"By the low end of an estimate, its life is as short as {counted(left, 'cycle')}."
    if left < round(rows[-1].low):
        reason += " The latest is longer, but an estimate never puts work off."
    meter = Meter("cycles", _dated(rows, ages), [])
    return DueItem(
        component_id=component_id,
        work="Overhaul or replace",
        state=State.SOON if left else State.NOW,
        due_on=forecast(meter.known_until, left, meter.daily_use()) if meter.marks else None,
        due_by="life",
        cycles_left=left,
        reason=reason,
    )


def _dated(rows: Sequence[Any], ages: Sequence[int]) -> Iterator[Mark]:
    for row, age in zip(rows, ages, strict=True):
        if row.observation__time:
            yield Mark(row.observation__time.timestamp(), age)
