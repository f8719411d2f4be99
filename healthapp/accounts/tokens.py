"""API tokens."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts import audit
from healthapp.accounts.models import Token, User

DEFAULT_DAYS = 90
LONGEST_DAYS = 365


@transaction.atomic
def create_token(
    user: User | None, owner: User, name: str = "", days: int = DEFAULT_DAYS
) -> tuple[Token, str]:
    """The token's record, and its secret, which is not stored and can be shown only now."""
    if not owner.has_access:
        raise ValidationError(f"{owner.username} is not an approved, active user.")
    if not 1 <= days <= LONGEST_DAYS:
        raise ValidationError({"days": f"A token lasts from 1 to {LONGEST_DAYS} days."})
    Token(name=name).clean_fields(exclude=["digest", "token_key", "user", "authtoken_ptr"])
    token, secret = Token.objects.create(user=owner, expiry=timedelta(days=days), name=name)
    audit.record(user, "made a token for", owner, token=str(token), days=days)
    return token, secret


@transaction.atomic
def revoke_token(user: User, token: Token) -> None:
    audit.record(user, "revoked a token of", token.user, token=str(token))
    token.delete()
