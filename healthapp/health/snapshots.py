"""What is usual across the fleet, taken once a day so that a comparison can be repeated."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.history.fleet import PEER_POINTS, snapshot
from healthapp.fleet.models import ComponentType
from healthapp.health.models import FleetSnapshot
from healthapp.health.points import as_point

MOST_PEERS = 100
LIFETIME = timedelta(days=1)


def latest_snapshot(component_type_id: int) -> dict[str, Any] | None:
    snapshots = FleetSnapshot.objects.filter(component_type=component_type_id)
    return snapshots.values_list("figures", flat=True).first() or None


def types_due() -> QuerySet[ComponentType]:
    fresh = FleetSnapshot.objects.filter(taken_at__gt=timezone.now() - LIFETIME)
    return ComponentType.objects.exclude(pk__in=fresh.values("component_type"))


def take_snapshot(component_type: ComponentType) -> FleetSnapshot:
    """Not yet saved."""
    peers = component_type.components.filter(retired=False).exclude(data_date=None)
    latest = [
        peer.observations.filter(counted=True, ground_run=False).reverse()[:PEER_POINTS]
        for peer in peers.order_by("-data_date")[:MOST_PEERS]
    ]
    figures = snapshot([[as_point(each) for each in own][::-1] for own in latest])
    return FleetSnapshot(component_type=component_type, figures=figures)
