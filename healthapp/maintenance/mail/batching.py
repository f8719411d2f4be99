"""When notices become a mail. A card of logs is waited for, and a fresh red line is not."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q
from django.utils import timezone

from healthapp.fleet.models import Zone
from healthapp.maintenance.mail.wording import compose
from healthapp.maintenance.models import Notice
from healthapp.recordings.models import File, Observation, Recording, Upload
from healthapp.recordings.uploads import with_state

SETTLE = timedelta(seconds=30)  # so that one flight's alerts share a mail
CARD_FILES = 5  # for one aircraft, within the window
CARD_WINDOW = timedelta(minutes=30)
CARD_QUIET = timedelta(minutes=5)  # with no more files, after which a card is taken to be whole
LONGEST_WAIT = timedelta(hours=1)
RECENT_FLIGHT = timedelta(days=2)


@dataclass(frozen=True)
class _Arrivals:
    files: int
    last: datetime | None
    being_assessed: bool


def make_mails() -> None:
    waiting = defaultdict(list)
    for notice in Notice.objects.select_related("user", "event__alert__component__aircraft"):
        waiting[notice.user].append(notice)
    now = timezone.now()
    arrivals = cache(lambda aircraft_id: _arrivals(aircraft_id, now))
    for user, notices in waiting.items():
        newest = max(notice.event.time for notice in notices)
        ripe = {
            _aircraft_of(notice)
            for notice in notices
            if _is_ripe(notice, arrivals(_aircraft_of(notice)), newest, now)
        }
        taken = [notice for notice in notices if _aircraft_of(notice) in ripe]
        if not taken:
            continue
        with transaction.atomic():
            deleted, _ = Notice.objects.filter(pk__in=[notice.pk for notice in taken]).delete()
            events = [each.event for each in taken if each.event.alert.closed_at is None]
            if deleted < len(taken):  # another tick has some of them
                transaction.set_rollback(True)
            elif events:
                compose(user, events).save()


def _aircraft_of(notice: Notice) -> int | None:
    return notice.event.alert.component.aircraft_id


def _is_ripe(notice: Notice, arrivals: _Arrivals, newest: datetime, now: datetime) -> bool:
    alert, waited = notice.event.alert, now - notice.event.time
    card = arrivals.files >= CARD_FILES
    just_flown = alert.last_seen is not None and now - alert.last_seen < RECENT_FLIGHT
    if alert.zone == Zone.AUTO and (just_flown or 0 < arrivals.files < CARD_FILES):
        return waited >= SETTLE
    still_coming = card and arrivals.last is not None and now - arrivals.last < CARD_QUIET
    calm = now - newest >= SETTLE and not still_coming and not arrivals.being_assessed
    return calm or waited >= LONGEST_WAIT


def _arrivals(aircraft_id: int | None, now: datetime) -> _Arrivals:
    """The recent files of uploads for this aircraft, or for parts that are on none."""
    recent = File.objects.filter(created_at__gt=now - CARD_WINDOW)
    its_rows = Observation.objects.filter(recording=OuterRef("pk"), component__aircraft=aircraft_id)
    its_own = Recording.objects.filter(Exists(its_rows), file__in=recent)
    about_it = Q(pk__in=its_own.values("file__upload"))
    if aircraft_id:
        about_it |= Q(aircraft=aircraft_id, pk__in=recent.values("upload"))
    uploads = Upload.objects.filter(about_it, withdrawn_at=None)
    files = recent.filter(upload__in=uploads).aggregate(count=Count("pk"), last=Max("created_at"))
    states = {upload.state for upload in with_state(uploads)}  # type: ignore[attr-defined]
    return _Arrivals(files["count"], files["last"], bool(states & {"queued", "running"}))
