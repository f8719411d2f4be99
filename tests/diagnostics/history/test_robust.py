import warnings

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from diagnostics.history import robust

gappy = arrays(
    float, array_shapes(min_dims=2, max_dims=3), elements=st.floats(-1e6, 1e6) | st.just(np.nan)
)


@given(gappy)
def test_the_median_agrees_with_numpys(values):
    with warnings.catch_warnings(action="ignore"):
        np.testing.assert_allclose(robust.median(values), np.nanmedian(values, axis=0))


def test_a_weighted_quantile_agrees_with_repeating_the_values():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(9, 5)), rng.integers(1, 6, size=(9, 5))
    repeated = [np.repeat(*pair) for pair in zip(values.T, weights.T, strict=True)]
    expected = [np.quantile(column, 0.3, method="inverted_cdf") for column in repeated]
    assert robust.weighted_quantile(values, weights, 0.3).tolist() == expected


def test_noise_is_not_moved_by_a_step_or_a_drift():
    values = np.random.default_rng(0).normal(0, 2, (2000, 1))
    values += np.arange(2000)[:, None] * 0.05 + 500 * (np.arange(2000)[:, None] > 900)
    assert 1.85 < robust.noise(values).item() < 2.15
