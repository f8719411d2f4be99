"""Marks observations with a model's grades."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.models import User
from healthapp.learning.gathering import candidates
from healthapp.learning.models import LabelSource, Model
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation


@transaction.atomic
def mark(user: User | None, model: Model, observation_ids: Collection[int], grade: str) -> None:
    """A blank grade takes the mark away. A recorded failure keeps its own."""
    if model.label_source != LabelSource.MARKS:
        raise ValidationError("This model takes its labels from elsewhere, not from marks.")
    if grade and grade not in model.grades:
        raise ValidationError({"grade": f"Choose one of: {', '.join(model.grades)}."})
    found = candidates(model.component_type_id, model).exclude(label=Observation.FAILED)
    observations = list(found.filter(pk__in=observation_ids))
    if strays := set(observation_ids) - {each.pk for each in observations}:
        raise ValidationError(
            f"Observation {min(strays)} is a recorded failure, or not one that this model reads."
        )
    label_observations(user, observations, grade)
