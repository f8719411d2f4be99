"""Changes to a stored capture: a correction, or a spare copy that comes to count."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from diagnostics.readers.captures.settings import RANGES, checked_number, find_channel
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import lock_component, replay_component
from healthapp.recordings.captures.bearings import analyse_again, refusing
from healthapp.recordings.captures.queries import is_stale
from healthapp.recordings.models import Observation, Recording


@transaction.atomic
def correct_capture(user: User | None, capture: Observation, **given: Any) -> None:
    """Changes its `sample_rate`, `rpm` or `channel`. A job then diagnoses it again."""
    row = Observation.objects.select_for_update(no_key=True).get(pk=capture.pk)
    if not row.counted:
        raise ValidationError("This capture was withdrawn.")
    before = row.detail["settings"]
    with refusing():
        now = before | {key: checked_number(key, given[key]) for key in RANGES if key in given}
        if "channel" in given:
            now["channel"] = find_channel(before["channels"], given)
    if changes := {key: [before[key], now[key]] for key in now if now[key] != before[key]}:
        row.detail["settings"] = now
        row.save(update_fields=["detail"])
        audit.record(user, "corrected", row.recording, **changes)
        analyse_again(row.component_id)


def count_spare_copies(bearing: Component) -> None:
    """After a withdrawal, the oldest copy that is left of each capture counts in its place."""
    lock_component(bearing)
    kept = bearing.observations.filter(
        source=Observation.Source.CAPTURE, recording__withdrawn=False
    ).order_by("id")
    digests = set(kept.filter(counted=True).values_list("recording__digest", flat=True))
    for copy in kept.filter(counted=False).select_related("recording"):
        if copy.recording.digest not in digests:
            digests.add(copy.recording.digest)
            Recording.objects.filter(pk=copy.recording_id).update(counted=True)
            Observation.objects.filter(pk=copy.pk).update(counted=True)
            replay_component(bearing.pk, copy.order)
            if is_stale(copy):
                analyse_again(bearing.pk)
