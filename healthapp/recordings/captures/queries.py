"""Finding captures, and what the diagnosis of each rests on."""

from typing import Any

from django.db.models import QuerySet

from diagnostics.vibration.geometry import FAULTS
from healthapp.recordings.captures.bearings import bearings, orders_of
from healthapp.recordings.models import Observation

DIAGNOSES = {fault: words.capitalize() for fault, words in FAULTS.items()} | {
    "unclear": "Unclear",
    "none": "No fault",
}


def captures() -> QuerySet[Observation]:
    """The newest first. `detail` has the "settings" of each, and its "diagnosis"."""
    return (
        Observation.objects.filter(
            component__in=bearings().values("pk"), source=Observation.Source.CAPTURE, counted=True
        )
        .select_related("component__aircraft", "recording__file")
        .defer("memory", "checks")
        .order_by("-order", "-id")
    )


def basis_of(capture: Observation) -> dict[str, Any]:
    """All that its diagnosis should now rest on, but for the samples."""
    settings = capture.detail["settings"]
    return {**settings, "orders": orders_of(capture.component) or settings["orders"]}


def is_stale(capture: Observation) -> bool:
    return bool(capture.detail["diagnosis"]["basis"] != basis_of(capture))
