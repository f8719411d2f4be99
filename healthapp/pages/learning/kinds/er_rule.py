"""A version's evidence tables, and the trials behind its choice of optimiser."""

from typing import Any

from django.http import HttpRequest

from healthapp.learning.answering import inputs_of
from healthapp.learning.kinds.er_rule import OPTIMISERS
from healthapp.learning.kinds.rules import say_exactly
from healthapp.learning.models import Version


def context(request: HttpRequest, version: Version) -> dict[str, Any]:
    learned = version.details
    return {
        "optimiser": OPTIMISERS.get(learned.get("optimizer") or "none"),
        "trials": [
            trial | {"name": OPTIMISERS.get(trial["optimizer"], "Untrained")}
            for trial in learned.get("trials", [])
        ],
        "parameters": [
            {
                "label": column.label,
                "evidence": [
                    row | {"value": say_exactly(column, row["value"])} for row in each["evidence"]
                ],
            }
            for column, each in zip(inputs_of(version), learned.get("parameters", []), strict=False)
        ],
    }
