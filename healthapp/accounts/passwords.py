"""Changing a password, and resetting a forgotten one through a link that works once."""

from axes.utils import reset as clear_lockout
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts import audit
from healthapp.accounts.logins import folded
from healthapp.accounts.models import Token, User
from healthapp.accounts.rates import seconds_to_wait
from healthapp.jobs.queue import enqueue

RESET_ROUTE = "accounts/reset/"
NO_MAIL = "This installation sends no mail. Ask an admin to make you a reset link."
DEAD_LINK = "This link has been used, or has expired."


def check_strength(person: User, password: str) -> None:
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from None


def change_password(user: User, password: str, verb: str = "changed the password of") -> None:
    """Ends every session of the user's, and every reset link."""
    check_strength(user, password)
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        audit.record(user, verb, user)


def reset_path(person: User) -> str:
    return f"/{RESET_ROUTE}{person.pk}-{default_token_generator.make_token(person)}/"


def make_reset_path(user: User | None, person: User) -> str:
    """For an admin to hand over."""
    if not person.has_access:
        raise ValidationError(f"{person.username} is not an approved, active user.")
    audit.record(user, "made a reset link for", person)
    return reset_path(person)


def mail_reset_links(email: str) -> None:
    """Answers alike, and as quickly, whether or not anyone has that address."""
    if not settings.EMAIL_ENABLED:
        raise ValidationError(NO_MAIL)
    if seconds_to_wait("reset", email.lower()):
        return
    with transaction.atomic():
        enqueue("mail_reset_links", email=email)


def owner_of(key: str) -> User | None:
    pk, _, token = key.partition("-")
    if not (pk.isdecimal() and len(pk) < 19):
        return None
    person = User.objects.approved().filter(pk=int(pk)).first()
    return person if default_token_generator.check_token(person, token) else None


def reset_password(key: str, password: str) -> User:
    person = owner_of(key)
    if person is None:
        raise ValidationError(DEAD_LINK)
    had_password = person.has_usable_password()
    change_password(person, password, "reset the password of")
    if had_password:  # whoever knew it may have made tokens
        Token.objects.filter(user=person).delete()
    clear_lockout(username=folded(person.username))
    return person
