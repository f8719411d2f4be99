import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from diagnostics.reliability import rates
from diagnostics.reliability.usage import Life, Removal, Usage, lives_of, within
from diagnostics.reliability.weibull import fit_weibull, observed_failures


def test_three_removals_in_4000_hours():
    # From tables of chi-squared: 1.635 at 5% with 6 degrees of freedom, 15.507 at 95% with 8.
    assert rates.per_thousand_hours(3, 4000) == approx((0.75, 1.635 / 8, 15.507 / 8), rel=1e-3)
    assert rates.mean_time_between(3, 4000) == approx(
        (4000 / 3, 8000 / 15.507, 8000 / 1.635), rel=1e-3
    )


def test_no_removals_give_a_bound_and_no_flying_gives_nothing():
    assert rates.mean_time_between(0, 2996) == (None, approx(1000, rel=1e-3), None)
    assert rates.per_thousand_hours(0, 1000) == approx((0, 0, 2.996), rel=1e-3)
    assert rates.mean_time_between(2, 0) is rates.per_thousand_hours(2, 0) is None
    assert rates.share(0, 0) is None


@pytest.mark.parametrize("count", [0, 3, 10])
def test_a_share_has_the_exact_interval(count):
    exact = stats.binomtest(count, 10).proportion_ci(0.9)
    assert rates.share(count, 10) == approx((count / 10, *exact))


def test_the_alert_level_leaves_out_periods_with_no_flying():
    # Rates of 1, 2 and 3 have a mean of 2 and a standard deviation of 1.
    assert rates.alert_level([(1, 1000), (0, 0), (1, 500), (6, 2000)]) == approx(4)
    assert rates.alert_level([(1, 1000), (0, 0), (1, 500)]) is None


def test_flights_count_at_their_start_and_spells_evenly():
    usage = Usage([(20, 2), (10, 1)], [(200, 300, 50), (0, 100, 10)])
    assert usage.before([-np.inf, 10, 11, 150, 250, np.inf]) == approx([0, 1, 2.1, 13, 38, 63])
    assert Usage().before([5]) == [0]


def test_a_spell_that_is_cut_keeps_its_share_of_the_hours():
    spells = np.array([(0, 100, 10), (100, 200, 30), (200, 300, 50)], dtype=float)
    assert within(spells, 150, np.inf).tolist() == [[150, 200, 15], [200, 300, 50]]
    assert within(spells, 20, 40).tolist() == [[20, 40, 2]]
    assert not len(within(spells, 300, 400))


def test_only_a_failure_or_a_scheduled_removal_ends_a_life():
    usage = Usage(spells=[(0, 1000, 1000)])
    moved, no_fault = Removal(100, None, None), Removal(200, False, False)
    removals = [moved, no_fault, Removal(300, False, True), Removal(700, True, None)]
    assert lives_of(usage, [*removals, Removal(950, False, True)], until=900, age=50) == [
        Life(350, True, 50),
        Life(400, False),
        Life(200, False),
    ]


def sample(seed, size, shape=2.5):
    random = np.random.default_rng(seed)
    life, seen = 1000 * random.weibull(shape, size), random.uniform(100, 1200, size)
    return [Life(min(a, b), a <= b) for a, b in zip(life, seen, strict=True)]


def test_the_weibull_fit_agrees_with_scipy_and_counts_parts_in_service():
    lives = sample(1, 80)
    hours, failed, _ = np.array(lives).T
    data = stats.CensoredData.right_censored(hours, failed == 0)
    shape, _, scale = stats.weibull_min.fit(data, floc=0)
    fit = fit_weibull(lives)
    assert (fit.shape, fit.scale) == approx((shape, scale), rel=1e-4)
    assert fit.failed_by(fit.life(0.1)) == approx(0.1)
    assert fit_weibull([each for each in lives if each.failed]).scale < 0.8 * fit.scale
    ages, observed = observed_failures(lives)
    assert observed == approx(stats.ecdf(data).cdf.evaluate(ages))


def test_a_part_is_at_risk_only_from_when_its_records_begin():
    lives = [Life(h, failed, h / 2 * (n % 2)) for n, (h, failed, _) in enumerate(sample(2, 60))]
    hours, failed, entries = np.array(lives).T

    def cost(point):
        law = stats.weibull_min(np.exp(point[0]), scale=np.exp(point[1]))
        each = np.where(failed, law.logpdf(hours), law.logsf(hours)) - law.logsf(entries)
        return -each.sum()

    fit = fit_weibull(lives)
    best = optimize.minimize(cost, [0.5, 7], method="Nelder-Mead")
    assert (fit.shape, fit.scale) == approx(np.exp(best.x), rel=1e-3)


def test_the_interval_of_the_shape_covers_the_truth_nine_times_in_ten():
    fits = [fit_weibull(sample(seed, 60)) for seed in range(200)]
    assert np.mean([each.shape_low < 2.5 < each.shape_high for each in fits]) == approx(
        0.9, abs=0.05
    )


@pytest.mark.parametrize("lives", [[], [Life(5, True), Life(9, True)], [Life(7, True)] * 4])
def test_too_few_or_identical_failures_are_not_fitted(lives):
    assert fit_weibull(lives) is None
