"""Removing a part and correcting its installation, so that the work records agree."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.models import User
from healthapp.fleet import installations
from healthapp.fleet.models import Component, Installation
from healthapp.maintenance import actions
from healthapp.maintenance.failures import follow_failures
from healthapp.maintenance.models import Action


def remove(
    user: User | None,
    component: Component,
    at: datetime | None = None,
    removal: str = "",
    failure_confirmed: bool | None = None,
) -> Installation:
    """A scheduled or unscheduled removal is work done. With no kind, it only corrects the setup."""
    if not (removal and component.installations.filter(removed_at=None).exists()):
        return installations.remove(user, component, at, removal, failure_confirmed)
    why: dict[str, Any] = {"removal": removal, "failure_confirmed": failure_confirmed}
    action = actions.record(user, component, Action.Kind.REMOVAL, at, **why)
    assert action.ended is not None
    return action.ended


@transaction.atomic
def correct_installation(user: User | None, installation: Installation, **fields: Any) -> None:
    emptied = any(not fields[name] for name in fields.keys() & {"removed_at", "removal"})
    if emptied and (work := actions.standing().filter(ended=installation).first()):
        raise ValidationError(f"“{work}” is recorded under Work done. Void or correct it there.")
    installations.change_installation(user, installation, **fields)
    follow_failures(user, [installation.component_id])
