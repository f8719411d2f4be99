from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from healthapp.accounts.passwords import make_reset_path
from healthapp.commands.people import UserCommand, user_named


class Command(UserCommand):
    help = "Prints a link with which a user chooses a new password. It works once, within a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, name: str, **options: Any) -> str:
        return settings.SITE_URL + make_reset_path(None, user_named(name))
