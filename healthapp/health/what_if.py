"""How a bound would have judged the past, before it is saved."""

from dataclasses import dataclass, field

from diagnostics.bounds import Check
from diagnostics.findings import Finding
from diagnostics.flight.limits import judge
from diagnostics.flight.rows import assess_row
from diagnostics.flight.view import view
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import Bound, Component, Zone
from healthapp.health.findings import live, severity
from healthapp.health.landings import recordings_of_landings
from healthapp.health.models import Kind
from healthapp.recordings.models import Observation
from healthapp.recordings.sample_files import load_samples

# Each log's samples are read again while the page waits.
MOST_FLIGHTS = 60


@dataclass
class Preview:
    """Counts of flights or rows, among the latest `looked_at`."""

    looked_at: int = 0
    more: bool = False  # whether there are older ones
    evaluated: int = 0
    flagged: int = 0
    flagged_now: int = 0  # by the version in force
    by_zone: dict[str, int] = field(default_factory=lambda: dict.fromkeys(Zone.values, 0))


def preview_bound(draft: Bound) -> Preview:
    """`draft` comes from `fleet.bounds.draft_bound`."""
    type_id = draft.allocation.component_type_id
    components = Component.objects.filter(component_type=type_id)
    if draft.component_id:
        components = components.filter(pk=draft.component_id)
    else:
        overrides = Bound.objects.filter(name=draft.name, current=True).exclude(component=None)
        components = components.exclude(pk__in=overrides.values("component"))
    # The latest flights belong to the components that flew last.
    recent = components.exclude(data_date=None).order_by("-data_date")[:MOST_FLIGHTS]
    past = Observation.objects.filter(
        component__in=list(recent.values_list("pk", flat=True)), counted=True, ground_run=False
    )
    ids = list(past.reverse().values_list("pk", flat=True)[: MOST_FLIGHTS + 1])
    latest = Observation.objects.filter(pk__in=ids[:MOST_FLIGHTS]).select_related("recording")
    parameters, bound = [each.plain() for each in parameters_of(type_id)], draft.plain()
    landings = recordings_of_landings({each.component_id for each in latest})

    def judged(observation: Observation) -> tuple[list[Finding], Check]:
        if observation.source == Observation.Source.LOG:
            samples = load_samples(observation.recording.samples)
            return judge(view(samples, observation.position, parameters), bound)
        landed = observation.recording_id in landings
        found, checks = assess_row(observation.values, parameters, [bound], landed)
        return found, checks[0]

    preview = Preview(looked_at=len(latest), more=len(ids) > MOST_FLIGHTS)
    for found, check in map(judged, latest):
        preview.evaluated += check.evaluated
        if found:
            preview.flagged += 1
            preview.by_zone[max((finding.zone for finding in found), key=severity)] += 1
    now = live().filter(observation__in=ids[:MOST_FLIGHTS], kind=Kind.LIMIT, rule=draft.name)
    preview.flagged_now = now.order_by().values("observation").distinct().count()
    return preview
