"""What each role may do. Pages and the API both ask here."""

from enum import Enum

from django.contrib.auth.models import AnonymousUser

from healthapp.accounts.models import Role, User


class Right(Enum):
    """One kind of act. Its value completes the sentence "Your role may not …"."""

    VIEW = "see the fleet"
    UPLOAD = "upload files"
    ASSESS = "assess flights"
    LABEL = "label observations"
    TRAIN = "train models"
    ENTER_CASES = "enter cases"
    RECORD_WORK = "record inspections and repairs"
    ACKNOWLEDGE_ALERTS = "acknowledge alerts"
    MAKE_REPORTS = "make reports"

    MANAGE_FLEET = "change aircraft, components, parameters or bounds"
    APPROVE = "approve models and cases"
    CLOSE_ALERTS = "close alerts"
    RESET_BASELINES = "reset baselines"
    WITHDRAW_UPLOADS = "withdraw uploads"
    DOWNLOAD_ORIGINALS = "download original files"
    SCHEDULE = "schedule reports"
    READ_AUDIT = "read the audit trail"

    MANAGE_USERS = "manage users"
    ADMINISTER = "administer this installation"


_ANALYST = frozenset(
    {
        Right.VIEW,
        Right.UPLOAD,
        Right.ASSESS,
        Right.LABEL,
        Right.TRAIN,
        Right.ENTER_CASES,
        Right.RECORD_WORK,
        Right.ACKNOWLEDGE_ALERTS,
        Right.MAKE_REPORTS,
    }
)
_MANAGER = _ANALYST | {
    Right.MANAGE_FLEET,
    Right.APPROVE,
    Right.CLOSE_ALERTS,
    Right.RESET_BASELINES,
    Right.WITHDRAW_UPLOADS,
    Right.DOWNLOAD_ORIGINALS,
    Right.SCHEDULE,
    Right.READ_AUDIT,
}
RIGHTS: dict[str, frozenset[Right]] = {
    Role.ANALYST: _ANALYST,
    Role.MANAGER: _MANAGER,
    Role.ADMIN: frozenset(Right),
}


def allows(user: User | AnonymousUser, right: Right) -> bool:
    return isinstance(user, User) and user.is_active and right in RIGHTS.get(user.role, ())
