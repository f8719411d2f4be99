"""Taking an upload back, or giving it to another aircraft. What came from it follows."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.reassessment import assess_new_recordings, lock_aircraft, replay_component
from healthapp.recordings.captures.changes import count_spare_copies
from healthapp.recordings.copies import count_once
from healthapp.recordings.models import (
    LOG_KINDS,
    File,
    Observation,
    Recording,
    RememberedAnswer,
    Upload,
)
from healthapp.recordings.questions import import_again
from healthapp.recordings.tables import merge_rows
from healthapp.recordings.typed_readings import TYPED


@transaction.atomic
def withdraw(user: User | None, upload: Upload, reason: str = "") -> None:
    """Its originals are kept. Answers given for it are forgotten, as they may be the mistake."""
    _take_back(upload)
    upload.withdrawn_at = timezone.now()
    upload.save(update_fields=["withdrawn_at"])
    upload.files.filter(outcome__in=[File.Outcome.PENDING, File.Outcome.NEEDS_INPUT]).update(
        outcome=File.Outcome.FAILED, message="Withdrawn before it was imported.", question=None
    )
    RememberedAnswer.objects.filter(file__upload=upload).delete()
    audit.record(user, "withdrew", upload, reason=reason)


@transaction.atomic
def reassign(
    user: User | None,
    upload: Upload,
    aircraft: Aircraft | None = None,
    component: Component | None = None,
) -> None:
    """Imports its files again, for this aircraft or component. It may have been withdrawn."""
    if (aircraft is None) == (component is None):
        raise ValidationError("Choose either an aircraft or a component.")
    if Recording.objects.filter(file__upload=upload, format=TYPED).exists():
        raise ValidationError("Withdraw these readings, and type them for the right component.")
    _take_back(upload)
    upload.aircraft, upload.component, upload.withdrawn_at = aircraft, component, None
    upload.save()
    carrier = aircraft or (component.aircraft if component else None)
    answers = {
        "aircraft": carrier.pk if carrier else "",
        "component": component.pk if component else "",
    }
    for file in upload.files.filter(unpacked=False).exclude(stored_as=""):
        import_again(file, answers)
    audit.record(user, "reassigned", upload, to=aircraft or component)


def _take_back(upload: Upload) -> None:
    list(upload.files.select_for_update(no_key=True).values("pk"))
    recordings = Recording.objects.filter(file__upload=upload)
    aircraft_ids = set(recordings.exclude(aircraft=None).values_list("aircraft", flat=True))
    for aircraft_id in sorted(aircraft_ids):
        lock_aircraft(aircraft_id)
        assess_new_recordings(aircraft_id)
    recordings.update(withdrawn=True)
    count_once(recordings.filter(kind__in=LOG_KINDS))
    recordings.update(counted=False)

    observations = Observation.objects.filter(recording__file__upload=upload)
    observations.update(counted=False)
    spans = observations.values("component", "source").annotate(Min("order"), Max("order"))
    for span in spans.order_by("component"):
        if span["source"] == Observation.Source.CAPTURE:
            count_spare_copies(Component.objects.get(pk=span["component"]))
        replay_component(span["component"], span["order__min"])
        if span["source"] == Observation.Source.TABLE:
            merge_rows(span["component"], span["order__min"], span["order__max"])
