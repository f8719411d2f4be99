"""Compares a row with the component's earlier rows under like conditions."""

import numpy as np

from diagnostics.history import robust
from diagnostics.history.past import Comparison, Past, Usual
from diagnostics.history.readings import Reading
from diagnostics.history.reference import Regime
from diagnostics.history.robust import Array

BASELINE_ROWS = 10
SIGMAS = 5.5
# A reading that flickers in its last digit has not changed.
DIGITS = 1.5
# Beyond this, a row's conditions lie too far outside those that the slopes were fitted on.
MOST_LEVERAGE = 8


def compare_row(reading: Reading, past: Past, regime: Regime, usual: Usual) -> Comparison:
    fit, series = regime.fit, past.series
    expected = fit.centre
    doubt: Array | float = 1.0
    if regime.fitted:
        position = np.append(regime.position(reading) - fit.usual, 1)
        leverage = fit.inverse @ position @ position
        expected = np.where(leverage < MOST_LEVERAGE, expected + position[:-1] @ fit.slopes, np.nan)
        doubt = np.sqrt(1 + leverage)
    level = reading.values - expected
    recent = usual.unflagged[-BASELINE_ROWS:]
    # The reference stands in, at level 0, for unflagged rows that the window lacks.
    recent = np.where(recent == recent, recent, 0)
    floor = np.maximum(series.setting("floor"), series.setting("share") * np.abs(expected))
    floor = np.maximum(floor, DIGITS * fit.resolution)
    allowed = SIGMAS * usual.noise * doubt
    # With no floor to fall back on, a few rows that happen to agree would allow nothing.
    few = np.maximum(robust.count(usual.levels) - 1, 1)
    allowed *= np.where(series.setting("has_floor"), 1, 1 + 6 / few**2)
    allowed = np.maximum(floor, allowed)
    return Comparison(
        level, level - robust.full_median(recent), allowed, floor, regime.counts, doubt
    )
