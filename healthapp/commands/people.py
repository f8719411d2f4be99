"""What the commands about users share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from healthapp.accounts.models import User


class UserCommand(BaseCommand):
    """Says a refusal in one line."""

    requires_system_checks: list[str] = []

    def execute(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().execute(*arguments, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None


def user_named(name: str) -> User:
    try:
        return User.objects.get_by_natural_key(name)
    except User.DoesNotExist:
        raise CommandError(f"There is no user named {name}.") from None
