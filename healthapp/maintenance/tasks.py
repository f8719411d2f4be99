from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from healthapp.jobs.models import Job
from healthapp.jobs.queue import enqueue
from healthapp.jobs.registry import every_tick, runner
from healthapp.jobs.running import Run
from healthapp.maintenance.due import store
from healthapp.maintenance.mail import batching, sending, subscriptions

PAUSE_AFTER_FAILURE = timedelta(minutes=10)


@runner("update_due_list")
def update_due_list(run: Run) -> None:
    stale = store.stale_ids()
    for done in range(0, len(stale), store.BATCH):
        run.progress(done / len(stale))
        store.refresh(stale[done : done + store.BATCH])


@every_tick
def keep_due_list_fresh() -> None:
    just_failed = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - PAUSE_AFTER_FAILURE)
    in_the_way = Job.objects.filter(Q(state__in=Job.ACTIVE) | just_failed, key="due-list")
    if not in_the_way.exists() and store.stale_ids(most=1):
        enqueue("update_due_list", key="due-list")


@runner("import_history", long=True)
def import_history(run: Run, stored_as: str, name: str, date_order: str) -> None:
    from healthapp.maintenance.history.background import import_stored

    import_stored(run, stored_as, name, date_order)


@runner("send_alert_mail", on_failure=sending.try_later)
def send_alert_mail(run: Run, mail_id: int) -> None:
    sending.send(run, mail_id)


@every_tick
def mail_alerts() -> None:
    if settings.EMAIL_ENABLED:
        subscriptions.give_notices()
        batching.make_mails()
        sending.queue_due_mails()
