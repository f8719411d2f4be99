import socket
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from healthapp.jobs.presence import SCHEDULER, live_workers


class Command(BaseCommand):
    help = "A health check: fails unless this machine's worker, or the scheduler, is reporting."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("service", choices=["worker", SCHEDULER])

    def handle(self, *args: Any, service: str, **options: Any) -> None:
        ending = SCHEDULER if service == SCHEDULER else f"@{socket.gethostname()}"
        if not live_workers().filter(name__endswith=ending).exists():
            raise CommandError(f"The {service} has not reported lately.")
