"""The one way in which a person's change to a row is checked, saved and audited."""

import math
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model

from healthapp.accounts import audit
from healthapp.accounts.models import User

Row = TypeVar("Row", bound=Model)


def validate(row: Model) -> None:
    """Checks the fields that people fill in, and the model's constraints."""
    own = [field.name for field in row._meta.fields if not field.editable]
    row.full_clean(exclude=own)


@transaction.atomic
def add(user: User | None, row: Row, **details: Any) -> Row:
    validate(row)
    row.save()
    audit.record(user, "added", row, **details)
    return row


@transaction.atomic
def change(user: User | None, row: Model, verb: str = "changed", /, **fields: Any) -> bool:
    """Saves only the given fields, so that it never undoes a worker's. False if none differs."""
    row.refresh_from_db()
    before = {name: getattr(row, name) for name in fields if getattr(row, name) != fields[name]}
    if not before:
        return False
    for name in before:
        setattr(row, name, fields[name])
    validate(row)
    row.save(update_fields=list(before))
    audit.record(user, verb, row, **{name: [old, fields[name]] for name, old in before.items()})
    return True


def require_number(field: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValidationError({field: f"{value!r} is not a number."})
