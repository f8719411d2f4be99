"""What a failure is likely to be, by the confirmed cases that are most like it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from diagnostics import units
from diagnostics.arrays import Floats
from diagnostics.cases.identification import FEWEST_KNOWN, Identification
from healthapp.cases import catalogue
from healthapp.cases.cases import confirmed
from healthapp.cases.matrix import Matrix
from healthapp.cases.models import FailureMode, Feature
from healthapp.cases.near_cases import NearCase, near_cases
from healthapp.cases.weights import weights_for
from healthapp.fleet.models import ComponentType
from healthapp.learning.models import Version

MESSAGES = {
    "no_cases": "There is no confirmed case to compare with. Choose another component type, or "
    "enter or import some cases and have a manager confirm them.",
    "too_little_known": f"Too little is known. Give at least {FEWEST_KNOWN} features that past "
    "cases recorded too, and at least one that you did see.",
    "nothing_close": "No confirmed case is close to this one, so no mode is offered. It may be "
    "a new kind of failure: have it examined, and keep it as a case.",
}
_MOST_MODES = 5
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class LikelyMode:
    mode: FailureMode
    similarity: float
    share: float | None
    cases: int


@dataclass(frozen=True)
class NextLook:
    feature: Feature
    expected: list[str]  # a sentence for each leading mode, with marked quantities


@dataclass(frozen=True)
class Diagnosis:
    outcome: str
    message: str
    modes: list[LikelyMode] = field(default_factory=list)
    nearest: list[NearCase] = field(default_factory=list)
    look_at: NextLook | None = None
    version: Version | None = None  # whose weights were used
    simulated: bool = False


def identify(features: Mapping[str, Any], component_type: ComponentType | None = None) -> Diagnosis:
    """`features` are values by name. Without a type, every confirmed case is compared."""
    given, cases = catalogue.stored_values(features), confirmed(component_type)
    matrix = Matrix.of(cases, given)
    if not matrix.ids or not matrix.features:
        return Diagnosis("no_cases", MESSAGES["no_cases"])
    weights = weights_for(component_type, matrix.features, given)
    found = matrix.case_base().identify(matrix.row_of(given), weights.values, weights.by_vote)
    names = FailureMode.objects.in_bulk()
    modes = [
        LikelyMode(names[each.mode], each.similarity, each.share, each.cases)
        for each in found.candidates[:_MOST_MODES]
        if each.share is None or each.share >= _LEAST_SHARE
    ]
    return Diagnosis(
        found.outcome,
        MESSAGES.get(found.outcome) or _most_like(modes),
        modes,
        near_cases(matrix, given, found.neighbours),
        _next_look(matrix, found, names),
        weights.version,
        cases.filter(simulated=True).exists(),
    )


def _most_like(modes: list[LikelyMode]) -> str:
    first, *others = modes
    message = f"Most like: {first.mode}."
    if others and (others[0].similarity == first.similarity or (others[0].share or 0) > 0.25):
        message = f"Most like: {first.mode}, but {others[0].mode} fits nearly as well."
    if first.share is not None and first.share < 0.5:
        message = f"No mode stands out yet. {first.mode} leads, with under half of the vote."
    if first.cases == 1:
        message += f" “{first.mode}” has only one confirmed case, so take this as a hint."
    return message


def _next_look(
    matrix: Matrix, found: Identification, names: Mapping[int, FailureMode]
) -> NextLook | None:
    if found.look_at is None:
        return None
    feature = matrix.features[found.look_at]
    column = matrix.values[:, found.look_at]
    return NextLook(
        feature,
        [
            f"{names[mode]}: {_usual(feature, column[(matrix.modes == mode) & ~np.isnan(column)])}"
            for mode in found.leading
        ],
    )


def _usual(feature: Feature, values: Floats) -> str:
    if not len(values):
        return "never recorded"
    if feature.form == Feature.Form.NUMBER:
        return f"about {units.quantity(float(np.median(values)), feature.unit)}"
    if feature.form == Feature.Form.TICK:
        return f"present in {(values == 1).sum()} of {len(values)}"
    code, times = Counter(values.tolist()).most_common(1)[0]
    return f"{feature.categories[int(code)]} in {times} of {len(values)}"
