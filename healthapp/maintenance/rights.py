"""Who may record or change a piece of work, and what came with it."""

from django.core.exceptions import PermissionDenied

from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.maintenance.models import Action


def may_change(user: User | None, action: Action) -> bool:
    by_manager = action.kind in Action.TAKING_OFF or action.part_renewed
    return user is None or allows(user, Right.MANAGE_FLEET if by_manager else Right.RECORD_WORK)


def require_right(user: User | None, action: Action) -> None:
    if not may_change(user, action):
        raise PermissionDenied("Only a manager records removals, replacements and new parts.")
