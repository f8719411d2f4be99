"""The confirmed cases that are most like a failure, and in what they agree and differ."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from diagnostics.cases.identification import Neighbour
from healthapp.cases.cases import confirmed
from healthapp.cases.matrix import Matrix
from healthapp.cases.models import Case, Feature, Value
from healthapp.cases.weights import weights_for
from healthapp.fleet.models import ComponentType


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
    base, query = matrix.case_base(), matrix.row_of(given)
    weights = weights_for(component_type, matrix.features, given).values
    places, similarities = base.ranked(query, weights, matrix.values[:, keys.index(sign)] == 1)
    return near_cases(matrix, given, base.neighbours(query, places[:count], similarities[:count]))


def near_cases(
    matrix: Matrix, given: Mapping[str, Value], neighbours: list[Neighbour]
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
