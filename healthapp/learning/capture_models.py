"""The usual definition of a model that learns which fault a bearing has."""

from typing import Any

from django.core.exceptions import ValidationError

from diagnostics.vibration.geometry import FAULTS
from diagnostics.vibration.names import ENTROPIES, FEATURES, SCORES, SHAPE
from healthapp.accounts.models import User
from healthapp.fleet.models import ComponentType
from healthapp.learning import definitions, gathering, inputs
from healthapp.learning.kinds.tri_training import KIND
from healthapp.learning.models import Model
from healthapp.recordings.captures.queries import captures

CAPTURE_GRADES = (gathering.HEALTHY, *FAULTS.values())
FEATURE_SETS = {"rich": FEATURES, "entropies": ENTROPIES}
_CAPTURES_LOOKED_AT = 500
_SAME_RATE = 1.05


def capture_definition(component_type: ComponentType, features: str = "rich") -> dict[str, Any]:
    """From one of the FEATURE_SETS. Empty for a type that has no captures."""
    names = {each.name for each in inputs.available(component_type)}
    if ENTROPIES[0] not in names:
        return {}
    if features == "rich" and _rates_differ(component_type):
        names &= {*SHAPE, *SCORES.values()}  # from bands and modes it would learn the rate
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


def _rates_differ(component_type: ComponentType) -> bool:
    newest = captures().filter(component__component_type=component_type)[:_CAPTURES_LOOKED_AT]
    rates = list(newest.values_list("detail__settings__sample_rate", flat=True))
    return bool(rates) and bool(max(rates) > _SAME_RATE * min(rates))
