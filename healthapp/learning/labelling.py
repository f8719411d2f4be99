"""Which observations are most worth a label, and the model that learns from labelled captures."""

from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet

from diagnostics.vibration.geometry import FAULTS
from diagnostics.vibration.names import ENTROPIES, FEATURES
from healthapp.accounts.models import User
from healthapp.fleet.models import ComponentType
from healthapp.learning import answering, archive, definitions, gathering, inputs
from healthapp.learning.kinds.tri_training import KIND, table_of, votes_on
from healthapp.learning.models import LabelSource, Model, Version

MOST_CONSIDERED = 2_000  # the newest unlabelled observations
CAPTURE_GRADES = (gathering.HEALTHY, *FAULTS.values())
FEATURE_SETS = {"rich": FEATURES, "entropies": ENTROPIES}


@dataclass(frozen=True)
class Candidate:
    observation_id: int
    votes: list[str]  # of the three learners; none before there is a version

    @property
    def disputed(self) -> bool:
        return len(set(self.votes)) > 1


def labelling_models() -> QuerySet[Model]:
    return Model.objects.filter(kind=KIND.name, label_source=LabelSource.MARKS, retired=False)


def newest_version(model: Model) -> Version | None:
    return model.versions.filter(state=Version.State.READY).first()


def worth_labelling(model: Model) -> list[Candidate]:
    """Those on which the learners disagree first, and then those of which they are least sure."""
    unlabelled = gathering.candidates(model.component_type_id, model).filter(label="")
    # Ordered by the bare id, PostgreSQL would look for them through every type's observations.
    ids = list(unlabelled.order_by(-F("id")).values_list("id", flat=True)[:MOST_CONSIDERED])
    newest = gathering.usable().filter(pk__in=ids)
    version = newest_version(model)
    rows = list(gathering.rows_of(newest)) if version else []
    data = version and gathering.data_of(rows, answering.inputs_of(version))
    if not version or not data:
        with_inputs = newest.filter(values__has_any_keys=model.parameters).order_by("-id")
        return [Candidate(pk, []) for pk in with_inputs.values_list("id", flat=True)]
    fitted = archive.fitted(version)
    votes = votes_on(fitted, data)
    sureness = fitted.classifier.predict_proba(table_of(data)).max(axis=1)
    order = np.lexsort([sureness, [-len(set(each)) for each in votes]])
    return [Candidate(int(data.ids[row]), votes[row]) for row in order]


@transaction.atomic
def define_capture_model(
    user: User | None, component_type: ComponentType, features: str = "rich"
) -> Model:
    """A model of which fault a bearing has, from one of the FEATURE_SETS of its captures."""
    names = {each.name for each in inputs.available(component_type)}
    if ENTROPIES[0] not in names:
        raise ValidationError(f"Upload vibration captures for a {component_type} first.")
    return definitions.define(
        user,
        component_type,
        "Which bearing fault?",
        KIND.name,
        parameters=[name for name in FEATURE_SETS[features] if name in names],
        grades=list(CAPTURE_GRADES),
        attention=list(FAULTS.values()),
    )
