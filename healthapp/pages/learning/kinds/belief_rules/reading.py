"""The expert's and the trained rules side by side, and how often each is used."""

from itertools import product
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from healthapp.learning.answering import inputs_of
from healthapp.learning.models import Version
from healthapp.pages.shared import charts

_RULES_A_PAGE = 100


def context(request: HttpRequest, version: Version) -> dict[str, Any]:
    details, inputs = version.details, inputs_of(version)
    expert, trained, rates = details["expert"], details["trained"], details["activation_rates"]
    premises = list(product(*(trained or expert)["referential_values"]))

    def row(rule: int) -> dict[str, Any]:
        beliefs = expert["beliefs"][rule]
        return {
            "number": rule + 1,
            "premise": [(v, each.unit) for v, each in zip(premises[rule], inputs, strict=True)],
            "expert": [*beliefs, expert["rule_weights"][rule]],
            "trained": trained and [*trained["beliefs"][rule], trained["rule_weights"][rule]],
            "frozen": rates[rule] <= details["threshold"],
            "rate": rates[rule],
        }

    page = Paginator(range(len(premises)), _RULES_A_PAGE).get_page(request.GET.get("rules"))
    return {
        "rules_page": page,
        "rule_rows": [row(rule) for rule in page],
        "frozen_rules": sum(rate <= details["threshold"] for rate in rates),
        "attributes": [
            {
                "input": each,
                "written": [(value, each.unit) for value in expert["referential_values"][place]],
                "weight": expert["attribute_weights"][place],
                "trained_weight": trained and trained["attribute_weights"][place],
            }
            for place, each in enumerate(inputs)
        ],
        "utilities": list(zip(version.grades, expert["utilities"], strict=True)),
        "activation_chart": any(rates)
        and _activation_chart(rates, details["threshold"], bool(trained)),
    }


def _activation_chart(rates: list[float], threshold: float, trained: bool) -> charts.Figure:
    def bars(name: str, colour: str, above: bool) -> dict[str, Any]:
        rules = [rule for rule, rate in enumerate(rates) if rate and (rate > threshold) == above]
        x, y = [rule + 1 for rule in rules], [round(rates[rule], 6) for rule in rules]
        return {"type": "bar", "x": x, "y": y, "name": name, "marker": {"color": colour}}

    ends = [0.5, len(rates) + 0.5]
    line = {
        "x": ends,
        "y": [threshold] * 2,
        "mode": "lines",
        "line": {"color": "#1b2733", "dash": "dash", "width": 1},
    }
    return charts.figure(
        [
            bars("Trained" if trained else "Activated", charts.SERIES_COLOURS[0], above=True),
            bars("Kept as written", "#8794a1", above=False),
            *([line | {"name": f"Threshold, {threshold:.2%}"}] if trained else []),
        ],
        height=260,
        barmode="overlay",
        xaxis={"title": {"text": "Rule"}, "range": ends},
        yaxis={"title": {"text": "Activation rate"}, "tickformat": ".1%"},
    )
