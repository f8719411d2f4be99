"""The readings of one flight or landing, typed into a form."""

import io
import json
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from diagnostics.catalogue import family
from diagnostics.readers.results import Contents, Row
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import Component
from healthapp.fleet.saving import require_number
from healthapp.recordings.models import Upload
from healthapp.recordings.originals import stored
from healthapp.recordings.row_owners import all_to
from healthapp.recordings.tables import save_rows

TYPED = "typed"


def type_readings(
    user: User | None,
    component: Component,
    values: Mapping[str, float | str],
    time: datetime | None = None,
    cycle: int | None = None,
    hours: float | None = None,
    label: str = "",
) -> Upload:
    """`values` are in their parameters' units. Readings for the same time correct the earlier."""
    _check(component, values)
    if time and time.date() > timezone.now().date():
        raise ValidationError({"time": "That date is in the future."})
    if time is None and cycle is None:
        time = timezone.now()
    row = Row("", time, cycle, dict(values), hours, label)
    original = io.BytesIO(json.dumps(vars(row), default=str).encode())
    with stored([("Typed readings", original)]) as (file,), transaction.atomic():
        file.upload = Upload.objects.create(user=user, component=component)
        file.save()
        contents = Contents(TYPED, rows=[row], simulated=settings.DEMO and component.simulated)
        file.outcome, file.message = save_rows(file, contents, all_to(component)(row), nullcontext)
        file.save()
        audit.record(user, "typed readings for", component, values=values)
    return file.upload


def _check(component: Component, values: Mapping[str, float | str]) -> None:
    if not values:
        raise ValidationError("Give at least one reading.")
    allocated = parameters_of(component.component_type_id)
    recorded = {each.name: each for each in allocated if not each.derivation}
    for name, value in values.items():
        parameter = recorded.get(family(name, recorded))
        if parameter is None or "." in name:
            raise ValidationError(f"{component} is not judged by “{name}”.")
        if not parameter.categories:
            require_number(name, value)
        elif str(value).casefold() not in map(str.casefold, parameter.categories):
            raise ValidationError({name: f"Choose one of: {', '.join(parameter.categories)}."})
