"""Boils many noisy channels down to a few health indices, free of the operating condition.

Rows fall into regimes by their condition columns. Within a regime,

    channels = centre + condition effects + loadings · indices + noise

and each row's indices are the least-squares answer from the channels that it has.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.cluster import KMeans

from diagnostics.arrays import Floats, Indices, Mask
from diagnostics.inputs import beyond_range, known_range
from diagnostics.life.curves import fill_gaps, smooth_curve, trace

_MOST_REGIMES = 10
_ROWS_PER_REGIME = 200
_DISTINCT = 1e-4  # the variance within clusters that are really points
_MOST_INDICES = 6
_FAINTEST_TREND = 0.3  # the variance of a trend worth an index, where noise has 1
_LEAST_SAY = 0.005  # a channel with a smaller share of the signal cannot make a row strange


@dataclass(frozen=True)
class Reading:
    """One history as the model sees it. Each array has a row for each cycle."""

    indices: Floats  # NaN where the row says nothing
    departures: Floats  # of each channel from what its condition leads one to expect
    noise: Floats  # of each channel, in the row's regime; infinite where it has no say
    known: Floats  # the share of the signal that the row's channels carry
    strange: Floats  # from 0, like the training rows, to 1


@dataclass(frozen=True)
class HealthIndices:
    condition_range: Floats  # (2, conditions)
    regimes: Floats  # (regimes, conditions): their centres, in widths of the range
    expected: Floats  # (regimes, 1 + conditions, channels)
    loadings: Floats  # (regimes, indices, channels), in units of noise
    noise: Floats  # (regimes, channels)
    departure_range: Floats  # (2, regimes, channels)

    @classmethod
    def fit(cls, conditions: list[Floats], channels: list[Floats], seed: int) -> Self:
        """Takes the two kinds of column of each history."""
        all_conditions, values = np.vstack(conditions), np.vstack(channels)
        condition_range = known_range(all_conditions)
        scaled = _scale(all_conditions, condition_range)
        regimes = _find_regimes(scaled, values, seed)
        regime, design = _place(scaled, regimes)
        groups = [regime == each for each in range(len(regimes))]

        standard = np.full_like(values, np.nan)
        for rows in groups:
            effects, spread = _regress(design[rows], values[rows])
            standard[rows] = (values[rows] - design[rows] @ effects) / spread
        starts = np.cumsum([len(history) for history in channels])[:-1]
        design_and_trends = np.hstack([design, _common_trends(np.split(standard, starts))])

        fits = [_regress(design_and_trends[rows], values[rows]) for rows in groups]
        effects, noise = map(np.array, zip(*fits, strict=True))
        expected, loadings = np.split(effects, [design.shape[1]], axis=1)
        ranges = [
            known_range(values[r] - design[r] @ e) for r, e in zip(groups, expected, strict=True)
        ]
        return cls(
            condition_range,
            regimes,
            expected,
            loadings / noise[:, None],
            noise,
            np.stack(ranges, axis=1),
        )

    def read(self, conditions: Floats, channels: Floats) -> Reading:
        regime, design = _place(_scale(conditions, self.condition_range), self.regimes)
        departures = channels - np.einsum("rd,rdc->rc", design, self.expected[regime])
        departures[regime < 0] = np.nan
        say = self.signal_shares()[regime]
        low, high = self.departure_range[:, regime]
        strange = np.hstack(
            [
                beyond_range(departures, low, high) * (say > _LEAST_SAY),
                beyond_range(conditions, *self.condition_range) * self._conditions_matter(),
            ]
        )
        # Clipped, not dropped: a part more worn than any in training must not look like new.
        margin, noise = (high - low) / 4, self.noise[regime]
        standard = np.nan_to_num(departures.clip(low - margin, high + margin) / noise)
        present = ~np.isnan(departures) & np.isfinite(noise)
        indices = np.full((len(channels), self.loadings.shape[1]), np.nan)
        for rows, loadings in self._patterns(regime, present):
            precision = loadings @ loadings.T + 0.05 * np.eye(len(loadings))
            indices[rows] = standard[rows] @ np.linalg.solve(precision, loadings).T
        return Reading(indices, departures, noise, (say * present).sum(axis=1), strange.max(axis=1))

    def signal_shares(self) -> Floats:
        """(regimes, channels): each channel's share of what the rows tell of the indices.

        Each index counts alike, or two loud channels could stand in for all the wear.
        """
        signal = np.einsum("rci,ric->rc", np.linalg.pinv(self.loadings, 1e-6), self.loadings)
        return signal / signal.sum(axis=1, keepdims=True).clip(min=1e-12)

    def _conditions_matter(self) -> Mask:
        """A condition matters if it tells regimes apart, or moves a channel more than noise."""
        moves = np.abs(self.expected[:, 1:] / self.noise[:, None]).max(axis=(0, 2), initial=0)
        return (moves > 1) | (len(self.regimes) > 1)

    def _patterns(self, regime: Indices, present: Mask) -> Iterator[tuple[Mask, Floats]]:
        """Rows of one regime with the same channels, and the loadings of those channels."""
        left = present.any(axis=1)
        while left.any():
            row = left.argmax()
            rows = (regime == regime[row]) & (present == present[row]).all(axis=1)
            yield rows, self.loadings[regime[row]] * present[row]
            left &= ~rows


def unnamed_condition(values: Floats) -> list[int]:
    """The column, if any, that keeps jumping among a few values and takes the others with it.

    Left among the channels, such an operating condition would drown the wear.
    """
    scaled = fill_gaps(_scale(values, known_range(values)))
    spread = scaled.var(axis=0)
    varying, found = np.flatnonzero(spread > 0), []
    for column in varying.tolist() if len(varying) > 1 else []:
        levels, level = np.unique(scaled[:, column].round(2), return_inverse=True)
        if len(levels) <= 2 * _MOST_REGIMES and np.mean(np.diff(level) != 0) > 0.1:
            means = np.array([scaled[level == each].mean(axis=0) for each in range(len(levels))])
            left = (scaled - means[level]).var(axis=0) / spread.clip(min=1e-12)
            others = float(np.median(left[varying[varying != column]]))
            if others < 0.1:
                # Of those that do about as well, the one with the least scatter of its own.
                found.append((round(others, 2), left[column], column))
    return [min(found)[2]] if found else []


def _scale(conditions: Floats, condition_range: Floats) -> Floats:
    low, high = condition_range
    return np.where(high > low, (conditions - low) / np.where(high > low, high - low, 1), 0)


def _place(scaled: Floats, regimes: Floats) -> tuple[Indices, Floats]:
    """Each row's regime (−1 if unknown), and its regressors: 1, and its offset from the centre."""
    regime = ((scaled[:, None] - regimes) ** 2).sum(axis=2).argmin(axis=1)
    offsets = np.nan_to_num(scaled - regimes[regime]).clip(-1, 1)
    regime[np.isnan(scaled).any(axis=1)] = -1
    return regime, np.column_stack([np.ones(len(scaled)), offsets])


def _regress(design: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Each channel's coefficients, and the deviation left over: infinite if it never varies."""
    effects = np.zeros((design.shape[1], values.shape[1]))
    noise = np.full(values.shape[1], np.inf)
    # Keeps a condition that barely varies within the regime from getting a wild slope.
    ridge = np.diag([0.0] + [1e-2] * (design.shape[1] - 1))
    for channel, column in enumerate(values.T):
        known = ~np.isnan(column)
        rows, column = design[known], column[known]
        if len(column) > 2 * design.shape[1] and np.ptp(column) > 0:
            effects[:, channel] = np.linalg.solve(rows.T @ rows + ridge, rows.T @ column)
            left = (column - rows @ effects[:, channel]).std()
            noise[channel] = max(left, 1e-6 * column.std())
        elif len(column):
            effects[0, channel] = column[0]
    return effects, noise


def _find_regimes(scaled: Floats, values: Floats, seed: int) -> Floats:
    """Distinct operating points, or else the fewest clusters that explain the channels well."""
    rows = np.flatnonzero(~np.isnan(scaled).any(axis=1))
    rows = np.random.default_rng(seed).permutation(rows)[:4000]
    scaled, values = scaled[rows], values[rows]
    if not len(rows):
        raise ValueError("No row has all of its operating conditions. Choose other columns.")
    candidates = [scaled.mean(axis=0, keepdims=True)]
    most = min(_MOST_REGIMES, len(rows) // _ROWS_PER_REGIME, len(np.unique(scaled, axis=0)))
    for count in range(2, most + 1):
        clusters = KMeans(count, n_init=2, random_state=seed).fit(scaled)
        if clusters.inertia_ < _DISTINCT * len(rows):
            return clusters.cluster_centers_
        candidates.append(clusters.cluster_centers_)
    overall = _regress(np.ones((len(rows), 1)), values)[1]
    varies = np.isfinite(overall)
    if not varies.any():
        raise ValueError("Every channel is constant or empty. Choose channels that vary.")
    misfits = []
    for regimes in candidates:
        regime, design = _place(scaled, regimes)
        variance = np.full(varies.sum(), 1e-8)
        for each in range(len(regimes)):
            noise = _regress(design[regime == each], values[regime == each])[1][varies]
            variance += np.nan_to_num(noise / overall[varies], posinf=0) ** 2 * np.mean(
                regime == each
            )
        misfits.append(np.log(variance).mean())
    return candidates[np.argmax(np.array(misfits) <= min(misfits) + 0.1)]


def _common_trends(histories: list[Floats]) -> Floats:
    """The principal components of the channels' trends, where these stand out from the noise."""
    trends = np.vstack([trace(smooth_curve(history), len(history)) for history in histories])
    scatter = np.nan_to_num(np.vstack(histories) - trends).std(axis=0)
    trends = (trends - trends.mean(axis=0)) / scatter.clip(min=0.05)
    variances, directions = np.linalg.eigh(trends.T @ trends / len(trends))
    count = np.clip((variances > _FAINTEST_TREND).sum(), 1, _MOST_INDICES)
    return trends @ directions[:, -count:] / np.sqrt(variances[-count:].clip(min=1e-12))
