import pkgutil
import secrets
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from healthapp.accounts.models import Role, User
from healthapp.commands import demo_parts
from healthapp.jobs.running import run_pending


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
        found = pkgutil.iter_modules(demo_parts.__path__, f"{demo_parts.__name__}.")
        for part in sorted((import_module(each.name) for each in found), key=lambda p: p.ORDER):
            part.build(users[Role.MANAGER])
            run_pending()
        self.stdout.write(f"Log in as {', '.join(users)}, with the password {password}")
