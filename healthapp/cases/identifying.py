"""What a failure is likely to be, by the confirmed cases that are most like it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from diagnostics import units
from diagnostics.cases import identification
from diagnostics.cases.identification import FEWEST_KNOWN, CaseBase
from diagnostics.cases.similarity import Floats
from healthapp.cases import catalogue
from healthapp.cases.cases import confirmed
from healthapp.cases.kinds import KIND
from healthapp.cases.matrix import Matrix, encode
from healthapp.cases.models import Case, FailureMode, Feature, Value
from healthapp.fleet.models import ComponentType
from healthapp.learning.models import Model, Version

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
class Comparison:
    feature: Feature
    here: str  # with marked quantities
    there: str


@dataclass(frozen=True)
class NearCase:
    case: Case
    similarity: float
    agree: list[Comparison]
    differ: list[Comparison]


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
    version, weights = _weighing(component_type, matrix.features, given)
    by_vote = bool(version and version.details["by_vote"])
    query = encode([given], matrix.features)[0]
    found = _case_base(matrix).identify(query, weights, by_vote)
    names = FailureMode.objects.in_bulk()
    modes = [
        LikelyMode(names[each.mode], each.similarity, each.share, each.cases)
        for each in found.candidates[:_MOST_MODES]
        if each.share is None or each.share >= _LEAST_SHARE
    ]
    return Diagnosis(
        found.outcome,
        MESSAGES.get(found.outcome) or _verdict(modes),
        modes,
        _near_cases(matrix, given, found.neighbours),
        _next_look(matrix, found, names),
        version,
        cases.filter(simulated=True).exists(),
    )


def cases_sharing(
    given: Mapping[str, Value],
    sign: str,
    component_type: ComponentType,
    count: int,
    but: Collection[int],
) -> list[NearCase]:
    """The nearest of the confirmed cases, of any type, in which the feature `sign` is present."""
    cases = confirmed().filter(features__has_key=sign).exclude(pk__in=but)
    matrix = Matrix.of(cases, given)
    keys = [str(feature.pk) for feature in matrix.features]
    if not matrix.ids or sign not in keys:
        return []
    base, query = _case_base(matrix), encode([given], matrix.features)[0]
    _, weights = _weighing(component_type, matrix.features, given)
    places, similarities = base.ranked(query, weights, matrix.values[:, keys.index(sign)] == 1)
    return _near_cases(matrix, given, base.neighbours(query, places[:count], similarities[:count]))


def _approved(component_type: ComponentType | None) -> Version | None:
    """The newest approved version for this type, or else for every type."""
    models = Model.objects.filter(kind=KIND.name, approved__isnull=False).order_by("-approved")
    models = models.select_related("approved__model")
    model = models.filter(component_type=component_type).first()
    model = model or models.filter(component_type=None).first()
    return model.approved if model else None


def _case_base(matrix: Matrix) -> CaseBase:
    counts = [len(feature.categories) for feature in matrix.features]
    is_tick = np.array([feature.form == Feature.Form.TICK for feature in matrix.features])
    return CaseBase(matrix.values, counts, is_tick, matrix.modes)


def _weighing(
    component_type: ComponentType | None, features: list[Feature], given: Mapping[str, Value]
) -> tuple[Version | None, Floats]:
    """The approved version, if it knows most of what is given, and each feature's weight."""
    if version := _approved(component_type):
        # An id outlasts a change of name, but means nothing in another installation.
        imported = version.origin == Version.Origin.IMPORTED
        theirs, ours = ("key", "key") if imported else ("feature", "pk")
        learned = {each[theirs]: each["weight"] for each in version.details["weights"]}
        names = {str(feature.pk): getattr(feature, ours) for feature in features}
        if 2 * sum(names.get(pk) in learned for pk in given) >= len(given):
            usual = float(np.median(list(learned.values())))
            return version, np.array([learned.get(name, usual) for name in names.values()])
    return None, np.ones(len(features))


def _verdict(modes: list[LikelyMode]) -> str:
    first, *others = modes
    message = f"Most like: {first.mode}."
    if others and (others[0].similarity == first.similarity or (others[0].share or 0) > 0.25):
        message = f"Most like: {first.mode}, but {others[0].mode} fits nearly as well."
    if first.share is not None and first.share < 0.5:
        message = f"No mode stands out yet. {first.mode} leads, with under half of the vote."
    if first.cases == 1:
        message += f" “{first.mode}” has only one confirmed case, so take this as a hint."
    return message


def _near_cases(
    matrix: Matrix, given: Mapping[str, Value], neighbours: list[identification.Neighbour]
) -> list[NearCase]:
    ids = [matrix.ids[each.place] for each in neighbours]
    cases = Case.objects.select_related("mode", "component_type").in_bulk(ids)

    def compared(case: Case, places: list[int]) -> list[Comparison]:
        features = [(matrix.features[at], str(matrix.features[at].pk)) for at in places]
        return [
            Comparison(feature, feature.say(given[key]), feature.say(case.features[key]))
            for feature, key in sorted(features, key=lambda each: given[each[1]] is not True)
            if key in case.features
        ]

    return [
        NearCase(case, each.similarity, compared(case, each.agree), compared(case, each.differ))
        for each, case in zip(neighbours, (cases[pk] for pk in ids), strict=True)
    ]


def _next_look(
    matrix: Matrix, found: identification.Identification, names: Mapping[int, FailureMode]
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
