"""What a version would say about values that a person types. Nothing is kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from healthapp.fleet.saving import require_number
from healthapp.learning import answering, archive, gathering
from healthapp.learning.models import LabelSource, Verdict, Version
from healthapp.learning.versions import require_ready


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    trace: dict[str, Any]


def can_be_tried(version: Version) -> bool:
    """A life needs a whole history, and a kind with its own records has its own pages."""
    return not version.model.method.predicts_life and version.label_source != LabelSource.OWN


def try_inputs(version: Version, values: Mapping[str, Any]) -> Trial:
    """`values` are by name, in each parameter's unit. One that is left out counts as missing."""
    require_ready(version)
    if not can_be_tried(version):
        raise ValidationError("This kind of model cannot be tried on a single row.")
    inputs = {each.name: each for each in answering.inputs_of(version)}
    given = {name: value for name, value in values.items() if value not in (None, "")}
    for name, value in given.items():
        if name not in inputs:
            raise ValidationError(f"There is no input “{name}”. Use: {', '.join(inputs)}.")
        if not inputs[name].categories:
            require_number(name, value)
    if not given:
        raise ValidationError("Give at least one value.")
    data = gathering.unlabelled_data([gathering.Row(0, 0, None, "", given)], list(inputs.values()))
    trace = version.model.method.trace(archive.fitted(version), data)
    return Trial(answering.verdicts_on(version, data)[0], trace)
