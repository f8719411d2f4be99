import secrets
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from healthapp.accounts.models import Role, User
from healthapp.commands.demo_parts import (
    bearings,
    cases,
    flights,
    gyros,
    landing_gear,
    maintenance,
    placings,
    reports,
    turbofans,
    uploads,
)
from healthapp.jobs.running import run_pending

PARTS = (
    flights,
    uploads,
    turbofans,
    landing_gear,
    gyros,
    bearings,
    placings,
    cases,
    maintenance,
    reports,
)


class Command(BaseCommand):
    help = "Builds the simulated fleet. `up --demo` calls this in the demo's own data folder."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.DEMO or User.objects.exists():
            raise CommandError("The demo needs its own empty store. Use `up --demo`.")
        password = secrets.token_hex(5)
        users = {
            role: User.objects.create_user(role, password=password, role=role)
            for role in Role.values
        }
        User.objects.create_user("applicant", password=None)  # for the admin to approve
        for part in PARTS:
            part.build(users[Role.MANAGER])
            run_pending()
        self.stdout.write(f"Log in as {', '.join(users)}, with the password {password}")
