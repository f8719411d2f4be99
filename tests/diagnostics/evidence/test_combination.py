import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics import combine_evidence
from tests.diagnostics.evidence.plain import combine_recursively


@pytest.mark.parametrize(
    ("beliefs", "weights", "reliabilities", "expected", "unassigned"),
    [
        ([[1, 0, 0], [0, 1, 0]], [0.6, 0.4], None, [0.6923, 0.3077, 0], 0),
        (
            [[0.2, 0.8, 0], [0, 1, 0], [0.1, 0.3, 0.6], [0, 0.2, 0.8]],
            [0.6934, 0.0207, 0.2080, 0.0778],
            None,
            [0.1707, 0.7473, 0.0820],
            0,
        ),
        (
            [[0.09, 0.27, 0.54], [0, 0.18, 0.72]],
            [0.7278, 0.2722],
            None,
            [0.0679, 0.2402, 0.6062],
            0.0856,
        ),
        ([[0.8, 0.2], [0.3, 0.7]], [0.9, 0.5], [0.7, 0.6], [0.6476, 0.3524], 0),
        ([[1, 0], [0, 1]], [1, 1], [1, 1], [0, 0], 1),  # total conflict
        ([[1, 0], [0, 1]], [0, 0], None, [0, 0], 1),
        ([[1, 0], [0, 1]], [1, 0], [1, 1], [1, 0], 0),
        ([[np.nan, np.nan]], [1], None, [0, 0], 1),
        ([[0.7, 0.3]], [1e-30], [0.5], [0.7, 0.3], 0),
        (np.empty((0, 2)), [], None, [0, 0], 1),
    ],
)
def test_worked_values(beliefs, weights, reliabilities, expected, unassigned):
    combined, left = combine_evidence(beliefs, weights, reliabilities)
    assert [*combined, left] == pytest.approx([*expected, unassigned], abs=2e-4)


@given(st.integers(0, 2**32 - 1), st.integers(1, 12), st.integers(1, 6))
def test_agrees_with_the_recursive_rule_in_any_order(seed, pieces, grades):
    rng = np.random.default_rng(seed)
    beliefs = rng.dirichlet(np.full(grades + 1, 0.5), pieces)[:, :grades]
    weights, reliabilities = rng.uniform(0.01, 1, (2, pieces))
    combined, left = combine_evidence(beliefs, weights, reliabilities)
    expected = combine_recursively(beliefs[::-1], weights[::-1], reliabilities[::-1])
    assert [*combined, left] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("reliability", [0.0, 0.99])
def test_thousands_of_pieces_neither_overflow_nor_vanish(reliability):
    beliefs = np.tile([0.51, 0.49], (5000, 1))
    combined, _ = combine_evidence(beliefs, np.ones(5000), np.full(5000, reliability))
    assert combined == pytest.approx([1, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.5, 0.5], [1]), "a row for each piece"),
        (([[0.8, 0.8]], [1]), "more than 1"),
        (([[-0.1, 0.8]], [1]), "negative"),
        (([[0.5, 0.5]], [1, 1]), "one weight for each"),
        (([[0.5, 0.5]], [np.nan]), "must be a number"),
        (([[0.5, 0.5]], [1], [1.5]), "from 0 to 1"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        combine_evidence(*arguments)
