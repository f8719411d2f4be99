import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.core.management import CommandError

from healthapp.accounts.models import Role
from healthapp.accounts.users import add_user
from healthapp.commands.people import UserCommand


def _ask_password() -> str:
    if not sys.stdin.isatty():
        if password := sys.stdin.readline().rstrip("\r\n"):
            return password
        raise CommandError("Give the password on standard input, or use --no-password.")
    password = getpass()
    if getpass("Password again: ") != password:
        raise CommandError("The two passwords differ.")
    return password


class Command(UserCommand):
    help = "Adds an approved user. The password is asked for, or read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", required=True, type=str.lower, choices=Role.values)
        parser.add_argument("--email", default="")
        parser.add_argument("--full-name", default="")
        parser.add_argument(
            "--no-password", action="store_true", help="for a script, or to use `resetlink`"
        )

    def handle(self, name: str, role: str, email: str, full_name: str, **options: Any) -> str:
        password = None if options["no_password"] else _ask_password()
        user = add_user(None, name, role, password, full_name, email)
        return f"Added {user.username} as {role}."
