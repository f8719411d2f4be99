import numpy as np
import pytest

from diagnostics.cases.identification import CaseBase
from diagnostics.cases.similarity import Scale, as_columns, column_owners


def test_the_ranking_has_the_plain_similarities():
    random, counts = np.random.default_rng(0), [0, 0, 0, 0, 3]
    ticks, number = random.choice([1.0, -1.0], (40, 3)), random.normal(size=40)
    values = np.column_stack([ticks, number, random.integers(3, size=40)])
    values[random.random(values.shape) < 0.3] = np.nan
    values[:10, 2] *= 0.4  # a number, of which the cases happen to have only 1 and −1
    cases, weights = values[10:], random.random(5)
    base = CaseBase(cases, counts, np.arange(5) < 2, np.arange(30) % 2)
    columns = as_columns(cases, counts)
    for query in values[:10]:
        places, similarities = base.ranked(query, weights, np.ones(30, dtype=bool))
        plain = Scale.of(columns).similarities(
            as_columns(query, counts), columns, weights[column_owners(counts)]
        )
        assert similarities == pytest.approx(plain[places])
        assert similarities == pytest.approx(np.sort(plain)[::-1])
