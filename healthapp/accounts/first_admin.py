"""The link with which whoever starts a new installation makes its first admin."""

from datetime import timedelta

from django.core import signing

from healthapp.accounts.models import Role, User

SETUP_ROUTE = "accounts/setup/"
_LIFETIME = timedelta(days=1)
_SALT = "accounts.first_admin"


def _admin_exists() -> bool:
    return User.objects.approved().filter(role=Role.ADMIN).exists()


def setup_path() -> str | None:
    """The path of the link, or None once there is an admin. The last admin can never go, so the
    link works once."""
    if _admin_exists():
        return None
    return f"/{SETUP_ROUTE}{signing.dumps('setup', salt=_SALT)}/"


def is_open(key: str) -> bool:
    try:
        signing.loads(key, salt=_SALT, max_age=_LIFETIME)
    except signing.BadSignature:
        return False
    return not _admin_exists()
