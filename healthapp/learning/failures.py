"""Records that a whole batch of components ran until they failed, as on a test rig."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery

from healthapp.accounts.models import User
from healthapp.fleet.components import change_component
from healthapp.fleet.models import Component, ComponentType, Installation
from healthapp.learning.gathering import usable
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation


@transaction.atomic
def mark_run_to_failure(
    user: User | None, component_type: ComponentType, batch: str, failed: bool = True
) -> int:
    """Labels each one's last observation as a failure, or takes that back. Returns how many.

    A part that has failed is not in service, so those that are not installed are retired.
    """
    if not batch:
        raise ValidationError(
            {"batch": "Name a batch. Record a single part's failure when you remove it."}
        )
    last = usable().filter(component=OuterRef("pk")).order_by("-order", "-id").values("pk")[:1]
    ends = component_type.components.filter(batch=batch).values(last=Subquery(last))
    observations = list(Observation.objects.filter(pk__in=ends))
    if not observations:
        raise ValidationError({"batch": f"No component of the batch “{batch}” has observations."})
    if not failed:
        observations = [each for each in observations if each.label == Observation.FAILED]
    label_observations(user, observations, Observation.FAILED if failed else "")
    changing = Component.objects.filter(observations__in=observations, retired=not failed)
    installed = Installation.objects.filter(component=OuterRef("pk"), removed_at=None)
    for component in changing.exclude(Exists(installed)):
        change_component(user, component, retired=failed)
    return len(observations)
