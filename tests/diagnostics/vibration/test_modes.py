import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.signal import argrelmax

from diagnostics import eemd, imf_entropy, threads
from diagnostics.vibration.modes import noisy_trials


def plain_envelope(values):
    """The spline through the maxima, mirrored about both ends. None without a maximum."""
    (knots,) = argrelmax(values)
    if not len(knots):
        return None
    last = len(values) - 1
    # Mirrored about both ends, the maxima repeat with twice the signal's length as their period.
    places = np.r_[knots, 2 * last - knots[::-1], 2 * last + knots[0]]
    heights = values[np.r_[knots, knots[::-1], knots[0]]]
    return CubicSpline(places, heights, bc_type="periodic")(np.arange(len(values)))


def plain_emd(values, n_modes):
    modes, rest = np.zeros((n_modes, len(values))), values.astype(float)
    for mode in modes:
        for sift in range(10):
            now = mode if sift else rest
            upper, lower = plain_envelope(now), plain_envelope(-now)
            if upper is None or lower is None:
                break
            mode[:] = now - (upper - lower) / 2
        rest = rest - mode
    return modes


def mixture(length=512, seed=0):
    steps = np.arange(length)
    noise = np.random.default_rng(seed).standard_normal(length)
    return 3 + np.sin(steps * 0.9) + 2 * np.sin(steps * 0.11) + 0.3 * noise


@pytest.mark.parametrize("length", [64, 301, 1024])
def test_one_trial_is_plain_emd(length):
    errors = []
    for seed in range(5):
        signal = mixture(length, seed)
        rows = eemd(signal, n_trials=1)
        assert len(rows) == int(np.log2(length))
        errors.append(np.abs(rows[:-1] - plain_emd(signal, len(rows) - 1)).max())
    # Two samples that differ by rounding alone can move a knot, and sifting magnifies that.
    assert np.median(errors) < 1e-3


def test_an_ensemble_is_the_mean_of_plain_trials():
    errors = []
    for seed in range(3):
        signal = mixture(128, seed)
        standard = ((signal - signal.mean()) / signal.std()).astype(np.float32)
        (batch,) = np.random.default_rng(seed).integers(2**63, size=1)
        plain = [plain_emd(trial, 6) for trial in noisy_trials(standard, 6, 0.15, batch)]
        ours = eemd(signal, 6, random_state=seed)[:-1]
        errors.append(np.abs(ours - signal.std() * np.mean(plain, axis=0)).max())
    assert np.median(errors) < 1e-4


@pytest.mark.parametrize("scale", [1e-30, 1, 1e200])
@pytest.mark.parametrize("n_trials", [1, 7, 100])
def test_rows_add_up_to_the_signal(scale, n_trials):
    signal = scale * mixture()
    rows = eemd(signal, n_trials, random_state=0)
    np.testing.assert_allclose(rows.sum(axis=0), signal, atol=1e-12 * scale)
    assert np.abs(rows[-1] - signal.mean()).max() < scale  # the modes did the work


def test_tones_come_apart_fastest_first():
    steps = np.arange(2048)
    fast, slow = np.sin(steps * 0.5), np.sin(steps * 0.02)
    rows = eemd(fast + slow, random_state=0)
    assert np.corrcoef(rows[:3].sum(axis=0), fast)[0, 1] > 0.99
    assert np.corrcoef(rows[3:].sum(axis=0), slow)[0, 1] > 0.99


def test_a_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    results = []
    for cores in (1, 2, 3, 8):
        monkeypatch.setattr(threads, "core_count", lambda cores=cores: cores)
        results.append(eemd(mixture(), random_state=1))
    assert all(np.array_equal(results[0], other) for other in results)
    assert not np.array_equal(results[0], eemd(mixture(), random_state=2))


@pytest.mark.parametrize("signal", [np.full(100, 2.0), np.arange(100.0)])
def test_a_signal_without_turns_is_all_residue(signal):
    np.testing.assert_array_equal(eemd(signal, noise=0)[-1], signal)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2],), "too short"),
        (([1, 2, np.nan, 3, 1],), "not finite"),
        ((np.ones((5, 5)),), "one channel"),
        ((mixture(), 0), "at least one trial"),
        ((np.zeros(2**20 + 1),), "at most"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        eemd(*arguments)


def test_entropy():
    rows = [[1, -1, 1, -1], [0, 5, 0, 0], [0, 0, 0, 0], [1e-200, 1e-200, 0, 0]]
    np.testing.assert_allclose(imf_entropy(rows), [np.log(4), 0, 0, np.log(2)])


def test_energy_of_a_real_record(real_data):
    signal = np.load(real_data / "bearings/cwru/105.npy")[:2048]
    energy = (eemd(signal, random_state=0)[:-1] ** 2).sum(axis=1)
    np.testing.assert_allclose(energy[:3] / energy.sum(), [0.78, 0.16, 0.05], atol=0.01)
