"""The usual definition of a model that learns which fault a bearing has."""

from typing import Any

from django.core.exceptions import ValidationError

from diagnostics.vibration.geometry import FAULTS
from diagnostics.vibration.names import ENTROPIES, FEATURES
from healthapp.accounts.models import User
from healthapp.fleet.models import ComponentType
from healthapp.learning import definitions, gathering, inputs
from healthapp.learning.kinds.tri_training import KIND
from healthapp.learning.models import Model

CAPTURE_GRADES = (gathering.HEALTHY, *FAULTS.values())
FEATURE_SETS = {"rich": FEATURES, "entropies": ENTROPIES}


def capture_definition(component_type: ComponentType, features: str = "rich") -> dict[str, Any]:
    """From one of the FEATURE_SETS. Empty for a type that has no captures."""
    names = {each.name for each in inputs.available(component_type)}
    if ENTROPIES[0] not in names:
        return {}
    return {
        "question": "Which bearing fault?",
        "parameters": [name for name in FEATURE_SETS[features] if name in names],
        "grades": list(CAPTURE_GRADES),
        "attention": list(FAULTS.values()),
    }


def define_capture_model(
    user: User | None, component_type: ComponentType, features: str = "rich"
) -> Model:
    if not (definition := capture_definition(component_type, features)):
        raise ValidationError(f"Upload vibration captures for a {component_type} first.")
    return definitions.define(user, component_type, kind=KIND.name, **definition)
