"""The entry point of workers and the scheduler: `celery --app healthapp.celery`."""

import os
from datetime import timedelta
from typing import Any

import django
from celery import signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "healthapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")  # They would import every page.
django.setup()

from django.conf import settings
from django.utils import timezone

from healthapp.jobs.broker import JOBS, TICK, app
from healthapp.jobs.delivery import Feeder, deliver
from healthapp.jobs.models import Worker
from healthapp.jobs.threads import attempt, repeat
from healthapp.jobs.ticks import tick

__all__ = ["app"]

feeder = Feeder()


@app.task(name=JOBS, bind=True)
def run_job(task: Any, job_id: int) -> None:
    def delivery() -> None:
        deliver(job_id, task.request.hostname)

    try:
        attempt(delivery)
    finally:
        feeder.handled(job_id)


app.task(name=TICK)(tick)


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver stops Celery from replacing the logging set-up."""


@signals.worker_ready.connect
def start_duties(sender: Any, **_: Any) -> None:
    started_at = timezone.now()

    def report_alive() -> None:
        now = timezone.now()
        fields = {"slots": sender.controller.concurrency, "started_at": started_at, "seen_at": now}
        Worker.objects.update_or_create(name=sender.hostname, defaults=fields)
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()

    repeat(report_alive, settings.TICK_SECONDS)
    if not settings.BROKER_URL:
        feeder.start()
