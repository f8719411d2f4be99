import warnings
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from healthapp.celery import app, feeder
from healthapp.jobs.leases import recover_expired, siblings
from healthapp.jobs.supervisor import worker_count, worker_name, worker_pool
from healthapp.jobs.threads import repeat
from healthapp.jobs.ticks import tick
from healthapp.processes import exit_with_parent


class Command(BaseCommand):
    help = "One of the Celery workers that `up` starts."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", type=int, help="from 0; the first is the scheduler too")

    def handle(self, *args: Any, number: int, **options: Any) -> None:
        exit_with_parent()
        # Its advice for root names an option that `up` does not have.
        warnings.simplefilter("ignore", SecurityWarning)
        siblings.update(worker_name(other) for other in range(worker_count()) if other != number)
        duty = recover_expired if number else tick
        signals.worker_ready.connect(lambda **_: repeat(duty, settings.TICK_SECONDS), weak=False)
        feeder.share = number
        app.Worker(
            hostname=worker_name(number),
            pool=worker_pool(),
            concurrency=len(range(number, settings.WORKER_SLOTS, worker_count())),
            quiet=True,
            redirect_stdouts=False,
        ).start()
