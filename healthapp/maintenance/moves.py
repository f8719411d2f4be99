"""What a removal or a replacement does to the installations."""

from typing import Any

from django.core.exceptions import ValidationError

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet import installations, saving
from healthapp.fleet.components import add_component
from healthapp.fleet.models import Component
from healthapp.maintenance.models import Action


def take_off(user: User | None, action: Action) -> None:
    """A part that is tracked with no installation, such as a unit of a table, can fail too."""
    own = action.component.installations
    why = _why(action)
    unexplained = own.filter(removed_at=action.time, ended_by=None).first()
    if unexplained:
        installations.change_installation(user, unexplained, **why)
        action.ended = unexplained
    elif own.exists() or action.kind == Action.Kind.REPLACEMENT:
        action.ended = installations.remove(user, action.component, action.time, **why)


def fit(user: User | None, action: Action, serial_number: str) -> None:
    old, place = action.component, action.ended
    assert place is not None
    if bool(action.replacement) == bool(serial_number):
        message = "Either choose a spare, or give the serial number of the part that was fitted."
        raise ValidationError({"serial_number": message})
    new = action.replacement or _with_serial_number(user, old, serial_number)
    if new == old:
        raise ValidationError("That is the part that came off. Record a repair instead.")
    if there := new.installations.filter(removed_at=None).first():
        raise ValidationError(f"{there} is still installed. Record its removal first.")
    action.replacement = new
    action.began = installations.install(
        user, new, place.position, place.aircraft, place.parent, action.time
    )


def follow_correction(user: User | None, action: Action) -> None:
    ended, began = action.ended, action.began
    if ended is None:
        return
    why = _why(action)
    steps = [(ended, {"removed_at": action.time, **why})]
    if began:  # in the order that never puts two parts in one position
        later = bool(ended.removed_at and action.time > ended.removed_at)
        steps.insert(0 if later else 1, (began, {"installed_at": action.time}))
    for installation, fields in steps:
        installations.change_installation(user, installation, **fields)


def undo(user: User | None, action: Action) -> None:
    ended, began = action.ended, action.began
    if began:
        if began.removed_at:
            raise ValidationError(f"{began.component} has been removed since. Void that first.")
        installations.change_installation(user, began, removed_at=began.installed_at)
        audit.record(user, "voided", began, at=began.installed_at, position=began.position)
        began.delete()
        action.began = None
    if ended:
        if action.component.retired:
            raise ValidationError(f"{action.component} is retired. Bring it back first.")
        if action.component.installations.filter(removed_at=None).exists():
            raise ValidationError(f"{action.component} has been installed again since.")
        back = {"removed_at": None, "removal": "", "failure_confirmed": None}
        installations.change_installation(user, ended, **back)
        saving.change(user, action, ended=None)


def _with_serial_number(user: User | None, old: Component, serial_number: str) -> Component:
    known = old.component_type.components.filter(serial_number__iexact=serial_number, batch="")
    return known.first() or add_component(
        user, old.component_type, old.name, serial_number=serial_number, simulated=old.simulated
    )


def _why(action: Action) -> dict[str, Any]:
    return {"removal": action.removal, "failure_confirmed": action.failure_confirmed}
