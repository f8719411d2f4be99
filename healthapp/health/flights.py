"""From an aircraft's logs to an observation for each component that flew."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from diagnostics import bounds
from diagnostics.flight.assessment import FlightAssessment, assess_flight
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.placement import Placement
from healthapp.fleet.reassessment import assess_marked_component, lock_aircraft, mark_component
from healthapp.health.checks import stored_check
from healthapp.health.findings import give_to_aircraft
from healthapp.health.status import refresh_aircraft
from healthapp.jobs.running import Run
from healthapp.recordings.copies import copies_of
from healthapp.recordings.models import LOG_KINDS, Observation, Recording
from healthapp.recordings.moved_rows import follow_installations
from healthapp.recordings.sample_files import load_samples
from healthapp.recordings.unassessed import fail_waiting

logger = logging.getLogger(__name__)

# Few enough that saving them keeps other writers waiting only for a moment.
BATCH = 25

Terms = tuple[list[bounds.Parameter], list[bounds.Bound]]
Seen = list[tuple[str, Component, FlightAssessment]]


def assess_aircraft(run: Run, aircraft_id: int) -> None:
    """A change that comes while this runs queues another job, which starts after it."""
    with run.commit():
        _mark_changed_past(aircraft_id)
    waiting = Recording.objects.filter(aircraft=aircraft_id, assessed=False).order_by("time")
    ids = list(waiting.values_list("pk", flat=True))
    judge = _Judge(aircraft_id)
    for done in range(0, len(ids), BATCH):
        if done:
            run.progress(done / len(ids), f"Assessed {done:,} of {len(ids):,} recordings.")
        batch = waiting.filter(pk__in=ids[done : done + BATCH]).defer("parameters", "quality")
        seen = {each: found for each in batch if (found := judge.assess(each)) is not None}
        with run.commit():
            lock_aircraft(aircraft_id)
            _save(seen)
    with run.finish():
        lock_aircraft(aircraft_id)
        refresh_aircraft(aircraft_id)
        # Only now, so that no flight is compared with a history that is half there.
        marked = Component.objects.filter(
            pk__in=Observation.objects.filter(recording__in=ids).values("component")
        )
        on_board = [installation.component_id for installation in judge.placement.installations]
        marked |= Component.objects.filter(pk__in=on_board)
        for component_id in marked.exclude(assess_from=None).values_list("pk", flat=True):
            assess_marked_component(component_id)


def terms_of(component: Component) -> Terms:
    parameters = [parameter.plain() for parameter in parameters_of(component.component_type_id)]
    return parameters, [bound.plain() for bound in bounds_of(component)]


def _mark_changed_past(aircraft_id: int) -> None:
    lock_aircraft(aircraft_id)
    aircraft = Aircraft.objects.filter(pk=aircraft_id)
    if since := aircraft.values_list("assess_from", flat=True).get():
        logs = Recording.objects.filter(aircraft=aircraft_id, kind__in=LOG_KINDS, counted=True)
        logs.filter(time__gte=since).update(assessed=False)
        follow_installations(aircraft_id, since)
        give_to_aircraft(aircraft_id)
        aircraft.update(assess_from=None)


class _Judge:
    def __init__(self, aircraft_id: int) -> None:
        self.placement = Placement(aircraft_id)
        self.terms: dict[int, Terms] = {}

    def assess(self, recording: Recording) -> Seen | None:
        """None if that fails. The log then stays waiting, and the next job tries it again."""
        if not recording.counted or recording.kind not in LOG_KINDS:
            return []
        samples = load_samples(recording.samples)
        seen = []
        for placed in _one_to_a_position(self.placement.at(recording.time)):
            judged = {position: self._terms(component) for position, component in placed.items()}
            try:
                assessed = assess_flight(samples, judged)
            except Exception:  # one strange log must not stop the aircraft's other flights
                logger.exception("Could not assess recording %s", recording.pk)
                fail_waiting(
                    Recording.objects.filter(pk=recording.pk), "The server's log has more."
                )
                return None
            seen += [(position, placed[position], assessed[position]) for position in assessed]
        return seen

    def _terms(self, component: Component) -> Terms:
        if component.pk not in self.terms:
            self.terms[component.pk] = terms_of(component)
        return self.terms[component.pk]


def _one_to_a_position(placed: Sequence[tuple[str, Component]]) -> Iterator[dict[str, Component]]:
    """An engine and the parts on it read the same position, so they take turns."""
    while placed:
        turn = dict(placed)
        yield turn
        placed = [(position, each) for position, each in placed if turn[position] != each]


def _save(seen: dict[Recording, Seen]) -> None:
    now = Recording.objects.filter(pk__in=[recording.pk for recording in seen])
    counted = dict(now.values_list("pk", "counted"))
    # One that was withdrawn or outdone meanwhile is left for the next job.
    unchanged = [recording for recording in seen if counted[recording.pk] == recording.counted]
    existing = Observation.objects.filter(recording__in=unchanged, source=Observation.Source.LOG)
    earlier = list(existing.values_list("recording", "component", "pk", "order"))
    ids = {(recording, component): pk for recording, component, pk, _ in earlier}
    existing.update(counted=False)

    fresh = []
    for recording in unchanged:
        for position, component, assessment in seen[recording]:
            fields = _fields(recording, position, assessment)
            if pk := ids.get((recording.pk, component.pk)):
                Observation.objects.filter(pk=pk).update(counted=True, **fields)
            else:
                fresh.append(Observation(component=component, recording=recording, **fields))
    _take_over_labels(fresh)
    Observation.objects.bulk_create(fresh)
    now.filter(pk__in=[recording.pk for recording in unchanged]).update(assessed=True)

    touched = [(component, order) for _, component, _, order in earlier]
    touched += [(observation.component_id, observation.order) for observation in fresh]
    for component_id, since in sorted(dict(sorted(touched, reverse=True)).items()):
        mark_component(component_id, since)


def _take_over_labels(fresh: Sequence[Observation]) -> None:
    """A label stays with its flight when a fuller copy of the log takes over."""
    if not fresh:
        return
    outdone = Observation.objects.filter(
        component__in={each.component_id for each in fresh},
        order__gte=min(each.order - each.recording.seconds for each in fresh),
        order__lte=max(each.order + each.recording.seconds for each in fresh),
        source=Observation.Source.LOG,
        recording__counted=False,
        recording__withdrawn=False,
    ).exclude(label="")
    for old in outdone.select_related("recording"):
        for each in fresh:
            if each.component_id == old.component_id and old.recording in copies_of(each.recording):
                each.label = old.label


def _fields(recording: Recording, position: str, assessment: FlightAssessment) -> dict[str, Any]:
    return {
        "source": Observation.Source.LOG,
        "position": position,
        "order": recording.time.timestamp(),
        "time": recording.start,
        "ground_run": recording.kind == Recording.Kind.GROUND_RUN,
        "hours": assessment.hours,
        "cycles": assessment.cycles,
        "values": assessment.values,
        "detail": {
            "checks": [stored_check(check) for check in assessment.checks],
            "findings": [asdict(finding) for finding in assessment.findings],
            "profile": assessment.profile,
            "suspect": assessment.suspect,
        },
    }
