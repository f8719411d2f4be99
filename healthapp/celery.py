"""The entry point of workers and the scheduler: `celery --app healthapp.celery`."""

import os
import time
from typing import Any

import django
from celery import signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "healthapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")  # They would import every page.
django.setup()

from django.conf import settings

from healthapp.jobs.broker import JOBS, TICK, app
from healthapp.jobs.delivery import Feeder, deliver
from healthapp.jobs.presence import report_alive
from healthapp.jobs.threads import attempt, repeat
from healthapp.jobs.ticks import tick

__all__ = ["app"]

feeder = Feeder()


@app.task(name=JOBS, bind=True)
def run_job(task: Any, job_id: int) -> None:
    def delivery() -> None:
        deliver(job_id, task.request.hostname)

    try:
        if not attempt(delivery):
            time.sleep(1)  # The job will be sent again, and a full disk must not make that a spin.
    finally:
        feeder.handled(job_id)


app.task(name=TICK)(tick)


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver stops Celery from replacing the logging set-up."""


@signals.worker_ready.connect
def start_duties(sender: Any, **_: Any) -> None:
    def heartbeat() -> None:
        report_alive(sender.hostname, sender.controller.concurrency)

    repeat(heartbeat, settings.TICK_SECONDS)
    if not settings.BROKER_URL:
        feeder.start()
