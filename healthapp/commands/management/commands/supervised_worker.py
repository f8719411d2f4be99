import warnings
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from healthapp.celery import app
from healthapp.jobs.supervisor import worker_pool
from healthapp.jobs.threads import repeat
from healthapp.jobs.ticks import tick
from healthapp.processes import exit_with_parent


class Command(BaseCommand):
    help = "The Celery worker that `up` starts, with the tick built in."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        exit_with_parent()
        # Its advice for root names an option that `up` does not have.
        warnings.simplefilter("ignore", SecurityWarning)
        signals.worker_ready.connect(lambda **_: repeat(tick, settings.TICK_SECONDS), weak=False)
        app.Worker(hostname=name, pool=worker_pool(), quiet=True, redirect_stdouts=False).start()
