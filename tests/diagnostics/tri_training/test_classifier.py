import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from diagnostics import TriTrainingClassifier
from diagnostics.tri_training.cut_edges import cut_edge_confidence
from diagnostics.tri_training.rounds import NoiseBound
from diagnostics.tri_training.storage import from_arrays, to_arrays

ROWS, TRUTH = make_blobs(240, centers=[[0, 0], [4, 0], [2, 4]], random_state=0)
GIVEN = np.where(np.arange(240) < 30, TRUTH, -1)


def fit(labels=GIVEN, rows=ROWS, **settings):
    return TriTrainingClassifier(random_state=0, **settings).fit(rows, labels)


@pytest.fixture(scope="module")
def fitted():
    return fit()


def test_cut_edge_confidence_follows_its_definition():
    confidence = cut_edge_confidence(
        np.array([0]), np.array([[0, 0, 1]]), np.array([[0.0, 1.0, 3.0]]), np.array([0.25, 0.75])
    )
    z = (0.25 - 0.75 * 1.75) / np.sqrt(0.25 * 0.75 * (1 + 0.25 + 0.0625))
    assert confidence == pytest.approx([1 - norm.cdf(z)])


def test_takes_a_learner_that_wants_counts():
    counts = np.random.default_rng(0).poisson(1 + 6 * np.eye(3)[TRUTH])
    assert fit(rows=counts, estimator=MultinomialNB()).score(counts, TRUTH) > 0.9


def test_noise_bound_follows_zhou_and_li():
    bound = NoiseBound()
    assert bound.allows(0.5, 100) == 0
    assert bound.allows(0.1, 100) == 4  # ⌈0.5 × 1 ÷ 0.1 − 1⌉
    assert bound.allows(0.2, 100) == 0  # the error rose
    assert bound.allows(0.01, 30) == 30  # 0.01 × 30 < 0.1 × 4


def test_learns_from_unlabelled_rows(fitted):
    assert fitted.classes_.tolist() == [0, 1, 2]
    assert fitted.n_added_.min() > 50
    assert fitted.score(ROWS, TRUTH) > 0.92
    scaled = (ROWS - fitted.mean_) / fitted.scale_
    votes = np.array([learner.predict(scaled) for learner in fitted.estimators_]).T
    majority = np.where(votes[:, 1] == votes[:, 2], votes[:, 1], votes[:, 0])
    settled = np.array([len(set(row)) < 3 for row in votes])
    np.testing.assert_array_equal(fitted.predict(ROWS)[settled], majority[settled])


def test_share_and_suspect_principle(fitted):
    errors, shares = fitted.errors_, fitted.shares_
    assert shares[0] == 0.5
    np.testing.assert_allclose(
        shares[1:], np.clip(shares[:-1] * errors[:-2] / errors[1:-1], 0.1, 1)
    )
    assert (errors[1:] >= np.minimum.accumulate(errors)[:-1]).sum() == 4
    assert errors[fitted.best_round_] == errors.min()


def test_confidence_and_the_noise_bound_hold_rows_back():
    learner = DecisionTreeClassifier(max_depth=3)
    added = [
        fit(estimator=learner, max_rounds=1, **settings).n_added_.sum()
        for settings in ({"confidence": 0}, {}, {"bound_noise": True})
    ]
    assert added[0] > added[1] > added[2]


def test_takes_words_unknowns_and_a_learner_without_probabilities():
    words = np.array(["a", "b", "c", -1], dtype=object)[GIVEN]
    rows = np.column_stack([ROWS, np.full(240, np.nan), np.full(240, 0.1)])
    rows[::17, 0] = np.nan
    for labels in (words, words.tolist()):
        model = fit(labels, rows, estimator=SVC())
        assert model.classes_.tolist() == ["a", "b", "c"]
        assert model.score(rows, np.array(["a", "b", "c"])[TRUTH]) > 0.88


def test_one_label_of_each_class_is_enough_and_one_class_is_not():
    labels = np.full(240, -1)
    labels[np.unique(TRUTH, return_index=True)[1]] = [0, 1, 2]
    assert fit(labels).score(ROWS, TRUTH) > 0.6
    for too_few in (np.minimum(GIVEN, 0), np.full(240, -1)):
        with pytest.raises(ValueError, match="two or more are needed"):
            fit(too_few)


def test_progress_rises_and_can_cancel(fitted):
    seen = []
    again = TriTrainingClassifier(random_state=0).fit(ROWS, GIVEN, seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1
    np.testing.assert_array_equal(again.predict_proba(ROWS), fitted.predict_proba(ROWS))
    with pytest.raises(ZeroDivisionError):
        again.fit(ROWS, GIVEN, lambda fraction: 1 / 0)


def test_stored_as_arrays(fitted):
    arrays = to_arrays(fitted)
    np.testing.assert_array_equal(
        from_arrays(arrays).predict_proba(ROWS), fitted.predict_proba(ROWS)
    )
    with pytest.raises(ValueError, match="do not fit"):
        from_arrays(arrays | {"network1_0": np.zeros((3, 3))})


def test_scikit_learn_checks():
    check_estimator(
        TriTrainingClassifier(LogisticRegression(), random_state=0),
        expected_failed_checks={"check_classifiers_classes": "-1 means that a row has no label"},
        on_skip=None,
    )
