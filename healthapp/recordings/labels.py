"""Labels that people give to observations, for models to learn from."""

from collections.abc import Sequence
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Component
from healthapp.recordings.models import Observation

MAX_LABEL_LENGTH = 100


@transaction.atomic
def label_observations(user: User | None, observations: Sequence[Observation], label: str) -> None:
    """A blank label takes theirs away."""
    label = label.strip()
    if len(label) > MAX_LABEL_LENGTH:
        raise ValidationError({"label": f"A label has at most {MAX_LABEL_LENGTH} characters."})
    for observation in observations:
        if observation.label != label:
            audit.record(user, "labelled", observation, label=[observation.label, label])
            observation.label = label
            observation.save(update_fields=["label"])


def label_failure(user: User | None, component: Component, time: datetime) -> None:
    """Marks its last observation before a confirmed failure."""
    before = component.observations.filter(counted=True, order__lte=time.timestamp())
    if last := before.filter(ground_run=False).last():
        label_observations(user, [last], Observation.FAILED)
