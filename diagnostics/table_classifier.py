"""What the rule learner and the ER rule classifier have in common."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from diagnostics.arrays import Floats
from diagnostics.inputs import Column


class TableClassifier(ClassifierMixin, BaseEstimator):
    """Takes numbers, categories and unknowns, and may leave some belief unassigned."""

    columns_: list[Column]
    classes_: NDArray[Any]

    def predict_beliefs(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The belief in each class, (rows, classes), and the belief left unassigned, (rows,)."""
        raise NotImplementedError

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The belief that is not assigned goes evenly to every class."""
        beliefs, unassigned = self.predict_beliefs(X)
        return beliefs + unassigned[:, None] / beliefs.shape[1]

    def to_json(self) -> dict[str, Any]:
        """All that `from_json` needs to predict."""
        return {
            "columns": [asdict(column) for column in self.columns_],
            "classes": self.classes_.tolist(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        model = cls()
        model.columns_ = [Column.from_json(column) for column in data["columns"]]
        model.n_features_in_ = len(model.columns_)
        model.classes_ = np.array(data["classes"])
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
