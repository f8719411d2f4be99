"""Which aircraft and components are marked as simulated: those whose data all is.

People pass over what is marked, so one real recording takes the mark away. What has never met
a simulated recording keeps the mark that it was given when it was added.
"""

from django.db.models import Exists

from healthapp.fleet.models import Aircraft, Component
from healthapp.recordings.models import Observation, Recording


def follow_data(component: Component, since: float) -> None:
    """Looks through the whole history only if the observations from `since` on disagree."""
    changed = component.observations.filter(order__gte=since)
    if changed.exclude(counted=True, recording__simulated=component.simulated).exists():
        _mark_part(component)
        if component.aircraft_id:
            _mark_aircraft(component.aircraft_id)


def _mark_aircraft(aircraft_id: int) -> None:
    recordings = Recording.objects.filter(aircraft=aircraft_id)
    kept = recordings.filter(withdrawn=False)
    Aircraft.objects.filter(Exists(recordings.filter(simulated=True)), pk=aircraft_id).update(
        simulated=Exists(kept.filter(simulated=True)) & ~Exists(kept.filter(simulated=False))
    )


def _mark_part(component: Component) -> None:
    rows = Observation.objects.filter(component=component)
    simulated = rows.filter(recording__simulated=True)
    has_real = Exists(rows.filter(recording__simulated=False, counted=True))
    affected = Exists(simulated) | has_real & Exists(
        # A replacement or a second engine may have inherited its aircraft's mark.
        Recording.objects.filter(aircraft=component.aircraft_id or 0, simulated=True)
    )
    Component.objects.filter(affected, pk=component.pk).update(
        simulated=Exists(simulated.filter(counted=True)) & ~has_real
    )
