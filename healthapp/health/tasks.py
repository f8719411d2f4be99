from django.db.models import QuerySet
from django.utils import timezone

from healthapp.fleet.models import Component, ComponentType, Status
from healthapp.fleet.reassessment import (
    LAST,
    lock_aircraft,
    lock_component,
    mark_component,
    replay_component,
)
from healthapp.health.snapshots import take_snapshot, types_due
from healthapp.health.status import refresh_aircraft
from healthapp.jobs.queue import enqueue
from healthapp.jobs.registry import every_tick, runner
from healthapp.jobs.running import Run
from healthapp.recordings.models import Recording
from healthapp.recordings.unassessed import fail_waiting, observations_to_judge, restore_assessed

RETRY = "An admin can retry the job."
UNASSESSED = f"Its latest data could not be assessed. {RETRY}"


def _make_unknown(components: QuerySet[Component]) -> None:
    healthy = components.filter(status=Status.HEALTHY)
    for component_id in healthy.values_list("pk", flat=True):
        mark_component(component_id, LAST)  # so that the next job gives it a status again
    healthy.update(status=Status.UNKNOWN, status_reason=UNASSESSED, healthy_until=None)


def _aircraft_failed(message: str, aircraft_id: int) -> None:
    fail_waiting(Recording.objects.filter(aircraft=aircraft_id), f"{message} {RETRY}")
    lock_aircraft(aircraft_id)
    _make_unknown(Component.objects.filter(aircraft=aircraft_id))
    refresh_aircraft(aircraft_id)


def _component_failed(message: str, component_id: int) -> None:
    component = Component.objects.get(pk=component_id)
    waiting = observations_to_judge().filter(component=component)
    fail_waiting(Recording.objects.filter(pk__in=waiting.values("recording")), f"{message} {RETRY}")
    lock_component(component)
    _make_unknown(Component.objects.filter(pk=component_id))
    if component.aircraft_id:
        refresh_aircraft(component.aircraft_id)


@runner("assess_aircraft", on_failure=_aircraft_failed)
def assess_aircraft(run: Run, aircraft_id: int) -> None:
    from healthapp.health import flights

    flights.assess_aircraft(run, aircraft_id)
    restore_assessed()


@runner("assess_component", on_failure=_component_failed)
def assess_component(run: Run, component_id: int) -> None:
    from healthapp.health.replay import replay

    replay(run, component_id)
    restore_assessed()


@runner("snapshot_fleet")
def snapshot_fleet(run: Run, type_id: int) -> None:
    taken = take_snapshot(ComponentType.objects.get(pk=type_id))
    with run.finish():
        taken.save()


@every_tick
def take_due_snapshots() -> None:
    for type_id in types_due().values_list("pk", flat=True):
        enqueue("snapshot_fleet", key=f"snapshot:{type_id}", type_id=type_id)


@every_tick
def expire_healthy_statuses() -> None:
    expired = Component.objects.filter(healthy_until__lte=timezone.now(), assess_from=None)
    for component_id in expired.values_list("pk", flat=True)[:200]:
        replay_component(component_id, LAST)
