"""Labels observations with a model's grades, and says which are most worth a label."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet

from healthapp.accounts.models import User
from healthapp.learning import answering, archive, gathering, inputs
from healthapp.learning.kinds.tri_training import KIND, table_of, votes_on
from healthapp.learning.models import LabelSource, Model, Version
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation

MOST_CONSIDERED = 1_000  # the newest unlabelled observations


@dataclass(frozen=True)
class Candidate:
    observation_id: int
    votes: list[str]  # of the three learners; none before there is a version

    @property
    def guesses(self) -> list[str]:
        return sorted(set(self.votes))

    @property
    def disputed(self) -> bool:
        return len(self.guesses) > 1


@transaction.atomic
def label(user: User | None, model: Model, observation_ids: Collection[int], grade: str) -> None:
    """A blank grade takes the label away. A recorded failure keeps its own."""
    if model.label_source != LabelSource.MARKS:
        raise ValidationError("This model takes its answers from elsewhere, not from labels.")
    if grade and grade not in model.grades:
        raise ValidationError({"grade": f"Choose one of: {', '.join(model.grades)}."})
    found = gathering.observations_for(model).exclude(label=Observation.FAILED)
    observations = list(found.filter(pk__in=observation_ids))
    if strays := set(observation_ids) - {each.pk for each in observations}:
        raise ValidationError(
            f"Observation {min(strays)} is a recorded failure, or not one that this model reads."
        )
    label_observations(user, observations, grade)


def labelling_models() -> QuerySet[Model]:
    """Those that can say which observations are worth a label."""
    return Model.objects.filter(kind=KIND.name, label_source=LabelSource.MARKS, retired=False)


def with_inputs(observations: QuerySet[Observation], model: Model) -> QuerySet[Observation]:
    """Without the flights of a part that the model knows only by its captures or tables."""
    if any(map(inputs.is_of_a_flight, model.parameters)):
        return observations
    return observations.exclude(source=Observation.Source.LOG)


def worth_labelling(model: Model) -> list[Candidate]:
    """Those on which the learners disagree first, and then those of which they are least sure."""
    unlabelled = with_inputs(gathering.observations_for(model), model).filter(label="")
    # Ordered by the bare id, PostgreSQL would look for them through every type's observations.
    ids = list(unlabelled.order_by(-F("id")).values_list("id", flat=True)[:MOST_CONSIDERED])
    newest = gathering.usable().filter(pk__in=ids)
    version = model.versions.filter(state=Version.State.READY).first()
    rows = list(gathering.rows_of(newest)) if version else []
    data = version and gathering.unlabelled_data(rows, answering.inputs_of(version))
    if not version or not data:
        filled = newest.filter(values__has_any_keys=model.parameters).order_by("-id")
        return [Candidate(pk, []) for pk in filled.values_list("id", flat=True)]
    fitted = archive.fitted(version)
    votes = votes_on(fitted, data)
    sureness = fitted.classifier.predict_proba(table_of(data)).max(axis=1)
    order = np.lexsort([sureness, [-len(set(each)) for each in votes]])
    return [Candidate(int(data.ids[row]), votes[row]) for row in order]
