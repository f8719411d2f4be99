"""Entering, changing, confirming and retiring cases."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.cases import catalogue, photographs, search
from healthapp.cases.models import Case
from healthapp.fleet import saving
from healthapp.fleet.models import ComponentType

MOST_CONFIRMED_AT_ONCE = 500
STATES = {
    "waiting": {"retired": False, "confirmed_at__isnull": True},
    "confirmed": {"retired": False, "confirmed_at__isnull": False},
    "retired": {"retired": True},
}


def state_of(case: Case) -> str:
    return "retired" if case.retired else "confirmed" if case.confirmed_at else "waiting"


def confirmed(component_type: ComponentType | None = None) -> QuerySet[Case]:
    """Those that may give a diagnosis. Outside the demo, one real case puts simulated ones out."""
    cases = Case.objects.filter(**STATES["confirmed"]).order_by("id")
    if component_type:
        cases = cases.filter(component_type=component_type)
    real = cases.filter(simulated=False)
    return real if not settings.DEMO and real.exists() else cases


def enter_case(
    user: User | None,
    features: Mapping[str, Any] = {},
    pictures: Sequence[photographs.Picture] = (),
    **fields: Any,
) -> Case:
    """`features` are values by name. `pictures` come from `photographs.read_pictures`."""
    case = Case(features=catalogue.stored_values(features), entered_by=user, **fields)
    case.simulated |= bool(case.component and case.component.simulated)
    _tidy(case)
    with transaction.atomic():
        saving.add(user, case)
        photographs.attach(user, case, pictures)
        search.index_cases([case])
    return case


@transaction.atomic
def change_case(
    user: User | None, case: Case, pictures: Sequence[photographs.Picture] = (), **fields: Any
) -> Case:
    """What was confirmed and then changed waits for a manager again."""
    draft = _locked(case)
    if "features" in fields:
        fields["features"] = catalogue.stored_values(fields["features"], had=draft.features)
    for name, value in fields.items():
        setattr(draft, name, value)
    _tidy(draft)
    changes = {name: getattr(draft, name) for name in (*fields, "component_type")}
    if saving.change(user, case, **changes):
        case.confirmed_at = case.confirmed_by = None
        case.save(update_fields=["confirmed_at", "confirmed_by"])
        search.index_cases([case])
    photographs.attach(user, case, pictures)
    return case


@transaction.atomic
def confirm_cases(user: User | None, cases: Iterable[Case]) -> None:
    """All of them, or none."""
    for case in sorted(cases, key=lambda each: each.pk):
        current = _locked(case)
        if current.mode is None:
            raise ValidationError(f"{case} has no failure mode. Give it one, then confirm it.")
        if not current.confirmed_at:
            Case.objects.filter(pk=case.pk).update(confirmed_by=user, confirmed_at=timezone.now())
            audit.record(user, "confirmed", case, mode=current.mode)


@transaction.atomic
def retire_case(user: User | None, case: Case, retired: bool = True) -> None:
    saving.change(user, case, "retired" if retired else "restored", retired=retired)
    search.index_cases([case])


def _locked(case: Case) -> Case:
    current = Case.objects.select_for_update(no_key=True).get(pk=case.pk)
    if current.retired:
        raise ValidationError(f"{case} is retired.")
    return current


def _tidy(case: Case) -> None:
    for name in ("description", "cause", "remedy"):
        setattr(case, name, tidy_text(getattr(case, name)))
    if case.component:
        case.component_type = case.component.component_type
    if not case.features and not case.description:
        raise ValidationError("Describe the failure, or say which features it has.")


def tidy_text(text: str) -> str:
    """A browser sends a line's end as two characters, which must not count as a change."""
    return "\n".join(text.strip().splitlines())
