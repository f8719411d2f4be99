"""Computes the due items of many components at once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from django.db.models import Max, Q
from django.utils import timezone

from healthapp.fleet.models import Component
from healthapp.maintenance.due import by_health
from healthapp.maintenance.due.by_interval import Counter
from healthapp.maintenance.meters.loading import Meters
from healthapp.maintenance.models import Action, DueItem, Interval
from healthapp.maintenance.places import Places


def plan(components: Sequence[Component]) -> list[DueItem]:
    """Unsaved, the most urgent first. The number of queries does not grow with the components."""
    ids, today = [component.pk for component in components], timezone.now().date()
    intervals, done, places = _intervals(components), _last_done(ids), Places(ids)
    counted = [pk for pk in ids if intervals[pk]]
    meters = Meters({stay.aircraft_id for pk in counted for stay in places.stays(pk)}, counted)
    calls = {
        Interval.Kind.INSPECTION: by_health.called_for_by_alerts(ids, today),
        Interval.Kind.REPLACEMENT: by_health.called_for_by_life(ids),
    }
    planned = []
    for component in components:
        pk, counter = component.pk, Counter(component.pk, places, meters)
        items = [counter.item(each, done.get((pk, each.pk)), today) for each in intervals[pk]]
        for kind, by_component in calls.items():
            if call := by_component.get(pk):
                by_health.bring_forward(items, call, kind)
        for item in items:
            item.component, item.rank = component, by_health.urgency(item)[0]
            item.in_service = not places.taken_off(pk)
        planned += items
    return sorted(planned, key=by_health.urgency)


def _intervals(components: Sequence[Component]) -> dict[int, list[Interval]]:
    types = {component.component_type_id for component in components}
    owned = Q(component_type__in=types) | Q(component__in=components)
    by_owner = defaultdict(list)
    for interval in Interval.objects.filter(owned, retired=False):
        by_owner[interval.component_type_id, interval.component_id].append(interval)
    return {
        each.pk: by_owner[each.component_type_id, None] + by_owner[None, each.pk]
        for each in components
    }


def _last_done(component_ids: Sequence[int]) -> dict[tuple[int, int], datetime]:
    """A replacement does an interval's work for the part that it fits."""
    actions = Action.objects.filter(voided_at=None, intervals__isnull=False).order_by()
    done: dict[tuple[int, int], datetime] = {}
    for owner, own in (("component", actions.filter(replacement=None)), ("replacement", actions)):
        latest = own.filter(**{f"{owner}__in": component_ids}).values_list(owner, "intervals")
        for component_id, interval_id, time in latest.annotate(Max("time")):
            done[component_id, interval_id] = max(time, done.get((component_id, interval_id), time))
    return done
