"""Adding people, giving them roles, and shutting them out."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest

from healthapp.accounts import audit, first_admin, logins, passwords
from healthapp.accounts.models import Role, Token, User

_TAKEN = {"username": "That user name is taken."}


def _create(username: str, password: str | None, **fields: str) -> User:
    person = User(username=User.normalize_username(username), **fields)
    person.clean_fields(exclude=["password"])
    if User.objects.filter(username__iexact=person.username).exists():
        raise ValidationError(_TAKEN)
    if password is not None:
        passwords.check_strength(person, password)
    person.set_password(password)
    return person


@transaction.atomic
def _store(user: User | None, verb: str, person: User) -> User:
    """Apart from `_create`, so that the slow hashing of a password holds no lock."""
    try:
        person.save()
    except IntegrityError:
        raise ValidationError(_TAKEN) from None
    audit.record(user, verb, person, role=person.role)
    return person


def register(username: str, password: str, full_name: str = "", email: str = "") -> User:
    person = _create(username, password, full_name=full_name, email=email)
    return _store(None, "registered", person)


def add_user(
    user: User | None,
    username: str,
    role: str,
    password: str | None = None,
    full_name: str = "",
    email: str = "",
) -> User:
    """An approved user. One without a password sets it through a reset link."""
    if not role:
        raise ValidationError({"role": "Choose a role."})
    person = _create(username, password, role=role, full_name=full_name, email=email)
    return _store(user, "added", person)


def add_first_admin(key: str, **fields: Any) -> User:
    with transaction.atomic():
        if not first_admin.is_open(key):
            raise ValidationError(passwords.DEAD_LINK)
        return add_user(None, role=Role.ADMIN, **fields)


@transaction.atomic
def edit_user(user: User, person: User, **changes: Any) -> User:
    """Changes a name, an address, units, the role or `is_active`. A first role is the approval."""
    # Every admin is locked, so that two cannot remove each other at the same moment.
    admins = list(User.objects.approved().filter(role=Role.ADMIN).select_for_update())
    person = User.objects.select_for_update().get(pk=person.pk)
    changes = {name: value for name, value in changes.items() if getattr(person, name) != value}
    if not changes:
        return person
    if changes.get("role") == "":
        raise ValidationError({"role": "Choose a role, or make the account inactive."})
    if admins == [person] and changes.keys() & {"role", "is_active"}:
        raise ValidationError("This is the last admin. Make someone else an admin first.")

    verb = "approved" if "role" in changes and not person.is_approved else "edited"
    if "is_active" in changes:
        verb = "reactivated" if changes["is_active"] else "deactivated"
        person.session_generation += 1
        Token.objects.filter(user=person).delete()
    before = {name: getattr(person, name) for name in changes}
    for name, value in changes.items():
        setattr(person, name, value)
    person.clean_fields()
    person.save()
    audit.record(user, verb, person, **{name: [before[name], changes[name]] for name in changes})
    return person


def edit_own_account(
    request: HttpRequest, user: User, current_password: str = "", **changes: Any
) -> User:
    """Whoever sets the address can reset the password, so a session or a token is not enough."""
    if changes.get("email", user.email) != user.email:
        logins.check_own_password(request, user, current_password)
    return edit_user(user, user, **changes)


@transaction.atomic
def decline(user: User, person: User) -> None:
    """Deletes a registration. Someone who was once approved has history, and is deactivated."""
    if not User.objects.select_for_update().filter(pk=person.pk, role="").exists():
        raise ValidationError("This account was approved. Make it inactive instead.")
    audit.record(user, "declined", person)
    person.delete()
