"""Cases as the numbers that the methods take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
from django.db.models import QuerySet

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.cases.identification import CaseBase
from healthapp.cases import catalogue
from healthapp.cases.models import Case, Feature, Value


@dataclass(frozen=True)
class Matrix:
    ids: list[int]
    modes: Indices  # their ids
    features: list[Feature]
    values: Floats  # (cases, features): ±1, a number, or a category's place. NaN is unknown.

    @classmethod
    def of(cls, cases: QuerySet[Case], also: Mapping[str, Value] = {}) -> Self:
        """With the features in use that these cases, or `also`, have."""
        rows = list(cases.values_list("pk", "mode", "features"))
        used = set(also).union(*(row[2] for row in rows))
        listed = catalogue.features_by_id().items()
        features = [feature for pk, feature in listed if pk in used and not feature.retired]
        modes = np.array([row[1] for row in rows], dtype=np.intp)
        values = _encoded([row[2] for row in rows], features)
        return cls([row[0] for row in rows], modes, features, values)

    def row_of(self, given: Mapping[str, Value]) -> Floats:
        return np.asarray(_encoded([given], self.features)[0])

    def case_base(self) -> CaseBase:
        counts = [len(feature.categories) for feature in self.features]
        return CaseBase(self.values, counts, _are_ticks(self.features), self.modes)


def _encoded(cases: Sequence[Mapping[str, Value]], features: Sequence[Feature]) -> Floats:
    """Case by case, which is several times quicker than feature by feature."""
    keys = [str(feature.pk) for feature in features]
    cells = np.empty((len(cases), len(keys)), dtype=object)
    for row, case in zip(cells, cases, strict=True):
        row[:] = list(map(case.get, keys, repeat(np.nan)))
    for place, feature in enumerate(features):
        if codes := {name: at for at, name in enumerate(feature.categories)}:
            cells[:, place] = [codes.get(name, np.nan) for name in cells[:, place]]
    values = cells.astype(float)
    values[(values == 0) & _are_ticks(features)] = -1
    return values


def _are_ticks(features: Sequence[Feature]) -> Mask:
    return np.array([feature.form == Feature.Form.TICK for feature in features], dtype=bool)
