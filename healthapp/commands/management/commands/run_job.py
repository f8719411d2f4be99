from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from healthapp.jobs.models import Job
from healthapp.jobs.running import execute
from healthapp.processes import exit_with_parent


class Command(BaseCommand):
    help = "Runs, in a process of its own, a job that a worker has claimed."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", type=int)
        parser.add_argument("attempt", type=int)

    def handle(self, *args: Any, job: int, attempt: int, **options: Any) -> None:
        exit_with_parent()
        if claimed := Job.objects.filter(pk=job, attempt=attempt, state=Job.State.RUNNING).first():
            execute(claimed)
