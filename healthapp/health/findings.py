"""Keeping the stored findings equal to the computed ones."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from diagnostics import findings as plain
from diagnostics.flight.positions import full_name
from healthapp.fleet.models import Bound, Component
from healthapp.fleet.placement import Placement
from healthapp.health.models import Finding, Kind
from healthapp.recordings.models import Observation, Recording

# If none of these differs, the stored finding stands.
_CONTENT = (
    "zone",
    "parameters",
    "message",
    "causes",
    "seconds",
    "value",
    "must_repeat",
    "bound_id",
    "model_version_id",
)


def live() -> QuerySet[Finding]:
    return Finding.objects.filter(superseded_at=None)


def severity(zone: str) -> int:
    return plain.ZONES.index(zone)


def from_stored(stored: Mapping[str, Any]) -> plain.Finding:
    lists = {name: tuple(stored[name]) for name in ("parameters", "causes")}
    return plain.Finding(**{**stored, **lists})


def condition_of(finding: plain.Finding) -> str:
    """A model's versions may read different parameters, and are still one condition."""
    parameters = () if finding.kind == Kind.MODEL else sorted(finding.parameters)
    return f"{finding.kind}:{finding.rule}:{','.join(parameters)}"


def problem_of(condition: str) -> str:
    """A lasting change is both a deviation and a trend, and is still one thing to look into."""
    return re.sub("^trend:trend:", "deviation:deviation:", condition)


def parameters_in(condition: str) -> list[str]:
    """By the component's own names."""
    return [name for name in condition.rpartition(":")[2].split(",") if name]


def reconcile(
    component: Component,
    computed: Mapping[Observation, Sequence[plain.Finding]],
    bounds: Sequence[Bound],
) -> None:
    """Supersedes what no longer holds, and adds what is new."""
    stored = {_key(each): each for each in live().filter(observation__in=list(computed))}
    recordings = Recording.objects.only("aircraft", "parameters").in_bulk(
        {observation.recording_id for observation, found in computed.items() if found}
    )
    bound_ids = {bound.name: bound.pk for bound in bounds}
    wanted = {}
    for observation, found in computed.items():
        for finding in sorted(found, key=lambda each: severity(each.zone)):  # the worst stays
            row = _row(component, observation, recordings[observation.recording_id], finding)
            row.bound_id = bound_ids.get(finding.rule) if finding.kind == Kind.LIMIT else None
            wanted[_key(row)] = row

    fresh = []
    for key, row in wanted.items():
        before = stored.get(key)
        if before and before.component_id == row.component_id:
            if all(getattr(before, name) == getattr(row, name) for name in _CONTENT):
                del stored[key]
                continue
            # A closed alert goes on covering the same finding, unless it has become worse.
            if severity(row.zone) <= severity(before.zone):
                row.alert_id = before.alert_id
        fresh.append(row)
    outdated = Finding.objects.filter(pk__in=[finding.pk for finding in stored.values()])
    outdated.update(superseded_at=timezone.now())
    Finding.objects.bulk_create(fresh)


def supersede_orphans(component: Component, since: float) -> None:
    """Those of observations that were withdrawn, or have gone to another component."""
    orphans = live().filter(
        Q(observation__counted=False) | ~Q(observation__component=component),
        component=component,
        order__gte=since,
    )
    orphans.update(superseded_at=timezone.now())


def give_to_aircraft(aircraft_id: int) -> None:
    """Findings on data that was sent for a part alone, if the part was on this aircraft then."""
    placement, now = Placement(aircraft_id), timezone.now()
    ever_aboard = {each.component_id for each in placement.installations}
    loose = live().filter(component__in=ever_aboard, recording__aircraft=None).order_by()
    rows = loose.exclude(aircraft=aircraft_id).values_list("pk", "component", "start")
    ids = [
        pk
        for pk, component_id, start in rows
        if any(each.pk == component_id for _, each in placement.at(start or now))
    ]
    Finding.objects.filter(pk__in=ids).update(aircraft=aircraft_id)


def _key(finding: Finding) -> tuple[int, str, float]:
    return finding.observation_id, finding.condition, finding.offset


def _row(
    component: Component, observation: Observation, recording: Recording, finding: plain.Finding
) -> Finding:
    time, position = observation.time, observation.position
    return Finding(
        component_id=component.pk,
        observation_id=observation.pk,
        recording_id=recording.pk,
        aircraft_id=recording.aircraft_id or component.aircraft_id,
        condition=condition_of(finding),
        kind=finding.kind,
        rule=finding.rule,
        zone=finding.zone,
        parameters=[full_name(position, name, recording.parameters) for name in finding.parameters],
        message=finding.message,
        causes=list(finding.causes),
        start=time + timedelta(seconds=finding.offset) if time else None,
        offset=finding.offset,
        seconds=finding.seconds,
        value=finding.value,
        unit=finding.unit,
        must_repeat=finding.must_repeat,
        model_version_id=finding.source_id,
        order=observation.order,
    )
