"""How much each feature counts when cases are compared."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from diagnostics.arrays import Floats
from healthapp.cases.kinds import KIND
from healthapp.cases.models import Feature
from healthapp.fleet.models import ComponentType
from healthapp.learning.models import Model, Version


@dataclass(frozen=True)
class Weights:
    values: Floats
    version: Version | None = None  # that learned them

    @property
    def by_vote(self) -> bool:
        return bool(self.version and self.version.details["by_vote"])


def weights_for(
    component_type: ComponentType | None, features: list[Feature], given: Collection[str]
) -> Weights:
    """The approved version's, if it knows most of the `given` features. Otherwise equal ones."""
    if version := _approved(component_type):
        # An id outlasts a change of name, but means nothing in another installation.
        imported = version.origin == Version.Origin.IMPORTED
        theirs, ours = ("key", "key") if imported else ("feature", "pk")
        learned = {each[theirs]: each["weight"] for each in version.details["weights"]}
        names = {str(feature.pk): getattr(feature, ours) for feature in features}
        if 2 * sum(names.get(pk) in learned for pk in given) >= len(given):
            usual = float(np.median(list(learned.values())))
            return Weights(np.array([learned.get(name, usual) for name in names.values()]), version)
    return Weights(np.ones(len(features)))


def _approved(component_type: ComponentType | None) -> Version | None:
    """The newest approved version for this type, or else for every type."""
    models = Model.objects.filter(kind=KIND.name, approved__isnull=False).order_by("-approved")
    models = models.select_related("approved__model")
    model = models.filter(component_type=component_type).first()
    model = model or models.filter(component_type=None).first()
    return model.approved if model else None
