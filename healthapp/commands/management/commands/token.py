from argparse import ArgumentParser
from typing import Any

from healthapp.accounts.tokens import DEFAULT_DAYS, create_token
from healthapp.commands.people import UserCommand, user_named


class Command(UserCommand):
    help = "Prints a new API token for a user, alone on the last line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--days", type=int, default=DEFAULT_DAYS, help="until it expires")

    def handle(self, name: str, days: int, **options: Any) -> str:
        _, secret = create_token(None, user_named(name), "Command line", days)
        return secret
