"""The same flight, from a second download or a second display, counts once."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Q

from diagnostics.overlap import same_flight
from healthapp.recordings.models import LOG_KINDS, Recording
from healthapp.recordings.sample_files import load_samples

LONGEST_SESSION = timedelta(days=2)


def copies_of(recording: Recording) -> list[Recording]:
    """The aircraft's other recordings of this flight, oldest first. Hold the aircraft's lock."""
    near = Q(digest=recording.digest)
    if recording.start:
        end = recording.start + timedelta(seconds=recording.seconds)
        near = Q(time__range=(recording.start - LONGEST_SESSION, end), start__isnull=False)
    others = Recording.objects.filter(
        near, aircraft=recording.aircraft_id, kind__in=LOG_KINDS, withdrawn=False
    )
    spans = others.order_by("id").values_list("pk", "time", "seconds", "digest")
    candidates = [
        pk
        for pk, time, seconds, digest in spans
        if pk != recording.pk
        and (digest == recording.digest or _overlaps(recording, time, seconds))
    ]
    found = (Recording.objects.get(pk=pk) for pk in candidates)
    return [other for other in found if _same(recording, other)]


def count_once(changed: Iterable[Recording]) -> None:
    """Counts the fullest copy of each flight, whatever the order in which they came."""
    copies: dict[Recording, list[Recording]] = {}
    waiting = list(changed)
    while waiting:
        if (recording := waiting.pop()) not in copies:
            copies[recording] = copies_of(recording)
            waiting += copies[recording]
    counted: set[Recording] = set()
    for recording in sorted(copies, key=_fullness, reverse=True):
        counts = not recording.withdrawn and counted.isdisjoint(copies[recording])
        if counts:
            counted.add(recording)
        changes = Recording.objects.filter(pk=recording.pk).exclude(counted=counts)
        changes.update(counted=counts, assessed=False)


def _fullness(recording: Recording) -> tuple[float, str, int]:
    return recording.seconds * len(recording.parameters), recording.digest, -recording.pk


def _overlaps(recording: Recording, start: datetime, seconds: float) -> bool:
    lead = (start - recording.time).total_seconds()
    shared = min(recording.seconds, lead + seconds) - max(0, lead)
    return shared > min(recording.seconds, seconds) / 2


def _same(one: Recording, other: Recording) -> bool:
    """A clock with a flat battery gives different flights the same time, so the traces decide."""
    lead = (other.time - one.time).total_seconds()
    return one.digest == other.digest or same_flight(
        load_samples(one.samples), load_samples(other.samples), lead
    )
