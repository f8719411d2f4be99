from typing import Any

from django.core.management.base import BaseCommand

from healthapp.commands.greeting import first_admin_notice
from healthapp.commands.schema import upgrade


class Command(BaseCommand):
    help = "Creates or migrates the database. `up` does this by itself."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        upgrade()
        self.stdout.write(first_admin_notice() or "The database is up to date.")
