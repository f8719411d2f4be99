"""Cases as the numbers that the methods take."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import compress, repeat
from typing import Self

import numpy as np
from django.db.models import QuerySet

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.cases.identification import CaseBase
from healthapp.cases import catalogue
from healthapp.cases.models import Case, Feature, Value

# A case that is changed must be confirmed again, so these two stand for its features.
Stamp = tuple[int, datetime | None]


@dataclass(frozen=True)
class Matrix:
    ids: list[int]
    modes: Indices  # their ids
    features: list[Feature]
    values: Floats  # (cases, features): ±1, a number, or a category's place. NaN is unknown.

    @classmethod
    def of(cls, cases: QuerySet[Case], also: Mapping[str, Value] = {}) -> Self:
        """Of confirmed cases, with the features in use that they, or `also`, have."""
        listed = [each for each in catalogue.features_by_id().values() if not each.retired]
        found = list(cases.values_list("pk", "confirmed_at", "mode"))
        values = _rows([(pk, confirmed_at) for pk, confirmed_at, _ in found], listed)
        used = ~np.isnan(values).all(axis=0) | np.isin([str(each.pk) for each in listed], [*also])
        modes = np.array([mode for *_, mode in found], dtype=np.intp)
        return cls([pk for pk, *_ in found], modes, [*compress(listed, used)], values[:, used])

    def row_of(self, given: Mapping[str, Value]) -> Floats:
        return np.asarray(_encoded([given], self.features)[0])

    def case_base(self) -> CaseBase:
        counts = [len(feature.categories) for feature in self.features]
        return CaseBase(self.values, counts, _are_ticks(self.features), self.modes)


def _rows(stamps: list[Stamp], features: list[Feature]) -> Floats:
    """Decoding thousands of cases takes longer than a page may, so each is decoded once."""
    rows = _decoded(tuple((each.pk, each.form, *each.categories) for each in features))
    new = [stamp for stamp in stamps if stamp not in rows]
    stored = Case.objects.only("features").in_bulk([pk for pk, _ in new])
    rows.update(zip(new, _encoded([stored[pk].features for pk, _ in new], features), strict=True))
    return np.array([rows[stamp] for stamp in stamps]).reshape(len(stamps), len(features))


@lru_cache(maxsize=1)
def _decoded(layout: Hashable) -> dict[Stamp, Floats]:
    """It starts empty whenever the catalogue's features change."""
    return {}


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
