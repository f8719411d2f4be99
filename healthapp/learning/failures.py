"""Records that a whole batch of components ran until they failed, as on a test rig."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery

from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.fleet.components import change_component
from healthapp.fleet.models import Component, ComponentType, Installation
from healthapp.learning.gathering import usable
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation


@transaction.atomic
def mark_run_to_failure(
    user: User | None, component_type: ComponentType, batch: str, failed: bool = True
) -> int:
    """Labels each one's last observation as a failure, or takes that back. Returns how many."""
    if not batch:
        raise ValidationError(
            {"batch": "Name a batch. Record a single part's failure when you remove it."}
        )
    observations = _last_observations(component_type, batch)
    if not observations:
        raise ValidationError({"batch": f"No component of the batch “{batch}” has observations."})
    if not failed:
        observations = [each for each in observations if each.label == Observation.FAILED]
    label_observations(user, observations, Observation.FAILED if failed else "")
    if user is None or allows(user, Right.MANAGE_FLEET):
        _retire(user, observations, failed)
    return len(observations)


def retire_failed(user: User | None, component_type: ComponentType, batch: str) -> None:
    """Retiring is a manager's act, so after an analyst's marks it waits for the approval."""
    ends = _last_observations(component_type, batch)
    _retire(user, [each for each in ends if each.label == Observation.FAILED], True)


def _last_observations(component_type: ComponentType, batch: str) -> list[Observation]:
    last = usable().filter(component=OuterRef("pk")).order_by("-order", "-id").values("pk")[:1]
    ends = component_type.components.filter(batch=batch).values(last=Subquery(last))
    return list(Observation.objects.filter(pk__in=ends))


def _retire(user: User | None, ends: list[Observation], retired: bool) -> None:
    """A part that has failed, and is not installed, is not in service."""
    changing = Component.objects.filter(observations__in=ends, retired=not retired)
    installed = Installation.objects.filter(component=OuterRef("pk"), removed_at=None)
    for component in changing.exclude(Exists(installed)):
        change_component(user, component, retired=retired)
