"""`RemainingLifeRegressor`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import maximum_filter1d
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from diagnostics.arrays import Floats, Mask
from diagnostics.life.curves import trailing_sums
from diagnostics.life.features import EARLY_LIFE, cycles, examples, features, lives
from diagnostics.life.histories import read_histories
from diagnostics.life.indices import HealthIndices, Reading, unnamed_condition
from diagnostics.life.intervals import Intervals
from diagnostics.life.networks import Networks
from diagnostics.progress import Progress, stage

FEWEST_FAILURES = 5
SHORTEST_HISTORY = 10

_RECENT = 0.08  # of the cap on life
_EXAMPLES = 500_000
_MOST_REPLAYS = 40
_PARTS: dict[str, Any] = {"indices": HealthIndices, "networks": Networks, "intervals": Intervals}


@dataclass(frozen=True)
class Forecast:
    """The life left after each row of one history, from that row and those before it alone."""

    life: Floats
    low: Floats
    high: Floats
    # From 1 down to 0, as inputs are missing or far out. At 0 the interval is all there can be.
    support: Floats
    # (cycles, columns): how far each channel has moved since early life. NaN for a condition.
    change: Floats  # in its own unit
    change_in_noise: Floats  # in deviations of its noise


class RemainingLifeRegressor(RegressorMixin, BaseEstimator):
    """The cycles left until failure, up to `max_life`, with a conformal interval.

    A history is an array of (cycles, columns) for one part: a row for each cycle, oldest first,
    with NaN for what is unknown.

    max_life: longer lives count as this one. Before wear shows, nothing tells them apart.
    condition_columns: the places of columns that give the operating condition, not the health.
        With none, one that plainly does so is found.
    n_networks: each is trained without a share of the histories, on which it is then calibrated.
    max_steps: of training, for each network. Fewer are taken where there are few rows.

    Learned: `condition_columns_`, and `held_out_`, the life predicted after each row of each
    training history by a network that never saw it.
    """

    def __init__(
        self,
        max_life: float = 125,
        condition_columns: Sequence[int] = (),
        *,
        n_networks: int = 8,
        max_steps: int = 4000,
        random_state: int | None = None,
    ) -> None:
        self.max_life = max_life
        self.condition_columns = condition_columns
        self.n_networks = n_networks
        self.max_steps = max_steps
        self.random_state = random_state

    def fit(
        self,
        histories: Sequence[ArrayLike],
        y: None = None,
        *,
        failed: Sequence[bool] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Each history ends in failure, unless `failed` says that it does not.

        A part that did not fail teaches only that its life was `max_life` or more, at the rows
        that it outlived by so long.
        """
        arrays = read_histories(histories)
        ended = np.ones(len(arrays), dtype=bool) if failed is None else np.array(failed, bool)
        self._check(arrays, ended)
        self.n_features_in_ = arrays[0].shape[1]
        self.condition_columns_ = self._named_conditions() or unnamed_condition(np.vstack(arrays))
        rng = np.random.default_rng(self.random_state)
        # The matrices are so small that more threads only get in each other's way.
        with threadpool_limits(1):
            conditions, channels = zip(*map(self._split, arrays), strict=True)
            indices = HealthIndices.fit(list(conditions), list(channels), int(rng.integers(2**31)))
            series = [indices.read(*self._split(history)).indices for history in arrays]
            networks, held_out = self._cross_train(series, ended, rng, stage(progress))
        self.intervals_ = Intervals.calibrate(
            [each for each, fails in zip(held_out, ended, strict=True) if fails],
            [
                lives(len(held_out[i]), True, self.max_life) / self.max_life
                for i in ended.nonzero()[0]
            ],
        )
        self.indices_, self.networks_ = indices, networks
        self.held_out_ = [self.max_life * each for each in held_out]
        return self

    def _check(self, histories: list[Floats], failed: Mask) -> None:
        if not 2 <= (self.max_life or 0) < np.inf:
            raise ValueError("Give max_life as a number of cycles, 2 or more.")
        if self.n_networks < 2:
            raise ValueError("Use 2 networks or more.")
        if failed.shape != (len(histories),):
            raise ValueError(f"Say for each of the {len(histories)} histories whether it failed.")
        if failed.sum() < FEWEST_FAILURES:
            raise ValueError(
                f"Too few histories end in failure: {failed.sum()}. Give at least "
                f"{FEWEST_FAILURES}; good intervals take 20 or more."
            )
        for place, history in enumerate(histories):
            if len(history) < SHORTEST_HISTORY:
                raise ValueError(
                    f"History {place + 1} has too few rows to show a trend: {len(history)}. "
                    f"Leave out those with fewer than {SHORTEST_HISTORY}."
                )

    def _named_conditions(self) -> list[int]:
        given = () if self.condition_columns is None else self.condition_columns
        named = set(np.ravel(given).tolist())
        if not named < set(range(self.n_features_in_)):
            raise ValueError(
                f"Condition columns are numbered 0 to {self.n_features_in_ - 1}, and at least one "
                "column must be left as a channel."
            )
        return sorted(map(int, named))

    def _is_condition(self) -> Mask:
        return np.isin(np.arange(self.n_features_in_), self.condition_columns_)

    def _split(self, history: Floats) -> tuple[Floats, Floats]:
        is_condition = self._is_condition()
        return history[:, is_condition], history[:, ~is_condition]

    def _cross_train(
        self,
        series: list[Floats],
        failed: Mask,
        rng: np.random.Generator,
        progress: Progress,
    ) -> tuple[Networks, list[Floats]]:
        rows = sum(map(len, series))
        replays = int(np.clip(_EXAMPLES // rows, 1, _MOST_REPLAYS))
        made = []
        for indices, fails in zip(series, failed, strict=True):
            made.append(examples(indices, fails, self.max_life, replays, rng))
            progress(0.1 * len(made) / len(series))
        count = min(self.n_networks, int(failed.sum()))
        folds = np.empty(len(series), dtype=int)
        folds[np.lexsort((rng.random(len(series)), failed))] = np.arange(len(series)) % count
        steps = min(self.max_steps, max(rows // 5, 600))
        networks = []
        for fold in range(count):
            inputs, targets = zip(*(made[i] for i in np.flatnonzero(folds != fold)), strict=True)
            report = stage(progress, 0.1 + 0.9 * fold / count, 0.1 + 0.9 * (fold + 1) / count)
            shares = np.concatenate(targets) / self.max_life
            networks.append(Networks.train(np.vstack(inputs), shares, steps, rng, report))
        return Networks.join(networks), [
            networks[fold].predict(features(indices, self.max_life))
            for indices, fold in zip(series, folds, strict=True)
        ]

    def _readings(self, histories: Sequence[ArrayLike]) -> list[Reading]:
        check_is_fitted(self, "networks_")
        arrays = read_histories(histories, self.n_features_in_)
        return [self.indices_.read(*self._split(history)) for history in arrays]

    def _estimate(self, reading: Reading, coverage: float, rows: slice) -> Floats:
        """Life, low end, high end and support, for some rows of a history."""
        share = self.networks_.predict(features(reading.indices, self.max_life)[rows])
        low, high = self.intervals_.around(share, coverage)
        recent = cycles(_RECENT, self.max_life)
        known = maximum_filter1d(reading.known, recent, origin=(recent - 1) // 2, mode="constant")
        strange = np.maximum(reading.strange, trailing_sums(reading.strange, recent) / recent)
        support = (known * (1 - strange))[rows].round(6).clip(0, 1)
        ends = np.array([share, low * support, 1 - (1 - high) * support]) * self.max_life
        return np.vstack([ends, support])

    def _latest(self, histories: Sequence[ArrayLike], coverage: float) -> Floats:
        latest = [self._estimate(r, coverage, slice(-1, None)) for r in self._readings(histories)]
        return np.reshape(latest, (-1, 4))

    def predict(self, histories: Sequence[ArrayLike]) -> Floats:
        """The life left after each history's last row."""
        return self._latest(histories, 0.9)[:, 0]

    def predict_interval(self, histories: Sequence[ArrayLike], coverage: float = 0.9) -> Floats:
        """(histories, 2): the low and high ends. A high end of `max_life` means that or more."""
        return self._latest(histories, coverage)[:, 1:3]

    def forecast(self, history: ArrayLike, coverage: float = 0.9) -> Forecast:
        """The life after every row of one history, in one pass, and which channels moved."""
        (reading,) = self._readings([history])
        changes = np.full((2, len(reading.known), self.n_features_in_), np.nan)
        changes[0][:, ~self._is_condition()] = self._change(reading.departures)
        changes[1][:, ~self._is_condition()] = self._change(reading.departures / reading.noise)
        life, low, high, support = self._estimate(reading, coverage, slice(None))
        return Forecast(life, low, high, support, changes[0], changes[1])

    def _change(self, departures: Floats) -> Floats:
        """The mean of the recent rows, less that of early life."""
        known, values = 1.0 * ~np.isnan(departures), np.nan_to_num(departures)
        recent = cycles(_RECENT, self.max_life)
        early = np.minimum(np.arange(len(values)), cycles(EARLY_LIFE, self.max_life) - 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            counts = trailing_sums(known, recent)
            now = np.where(counts > 0, trailing_sums(values, recent) / counts, np.nan)
            return now - (values.cumsum(axis=0) / known.cumsum(axis=0))[early]

    def signal_shares(self) -> Floats:
        """How much of what the model knows comes from each column. A condition has 0."""
        shares = np.zeros(self.n_features_in_)
        shares[~self._is_condition()] = self.indices_.signal_shares().mean(axis=0)
        return shares

    def to_json(self) -> dict[str, Any]:
        """With `to_arrays`, all that `from_json` needs to predict."""
        return {
            "max_life": float(self.max_life),
            "condition_columns": self.condition_columns_,
            "columns": self.n_features_in_,
        }

    def to_arrays(self) -> dict[str, Floats]:
        return {
            f"{name}.{field.name}": getattr(getattr(self, f"{name}_"), field.name)
            for name, part in _PARTS.items()
            for field in fields(part)
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], arrays: Mapping[str, ArrayLike]) -> Self:
        model = cls(float(data["max_life"]), tuple(data["condition_columns"]))
        model.n_features_in_ = int(data["columns"])
        model.condition_columns_ = [int(column) for column in model.condition_columns]
        for name, part in _PARTS.items():
            values = (np.asarray(arrays[f"{name}.{field.name}"], float) for field in fields(part))
            setattr(model, f"{name}_", part(*values))
        return model
