"""A version's weights and, from the genetic algorithm, its accuracy over test ratios."""

from typing import Any

from django.http import HttpRequest

from healthapp.learning.models import Version
from healthapp.pages.shared import charts

_MOST_IN_A_VECTOR = 8


def context(request: HttpRequest, version: Version) -> dict[str, Any]:
    weights = {each["group"]: each["weight"] for each in version.details["weights"]}
    trials, mean = version.details["trials"], sum(weights.values()) / len(weights)
    relative = sorted(((weight / mean, title) for title, weight in weights.items()), reverse=True)
    return {
        "weights": relative,
        "heaviest": relative[0][0],
        "vector_order": list(weights) if len(weights) <= _MOST_IN_A_VECTOR else [],
        "trials": trials,
        "none_effective": not any(trial["effective"] for trial in trials),
        "sweep": _sweep(trials) if len(trials) > 1 else None,
    }


def _sweep(trials: list[dict[str, Any]]) -> charts.Figure:
    def curve(name: str, field: str, dash: str) -> dict[str, Any]:
        return {
            "x": [trial["test_ratio"] for trial in trials],
            "y": [round(100 * trial[field], 1) for trial in trials],
            "name": name,
            "mode": "lines+markers",
            "line": {"dash": dash},
        }

    return charts.figure(
        [
            curve("In training", "training_accuracy", "solid"),
            curve("Validated on all cases", "validated_accuracy", "dot"),
        ],
        xaxis={"title": {"text": "Test ratio"}},
        yaxis={"title": {"text": "Accuracy, %"}},
    )
