"""A version's scores and a component's verdicts, laid out for a page."""

from collections.abc import Sequence
from typing import Any

from healthapp.learning.models import Verdict, Version
from healthapp.learning.verdicts import standing
from healthapp.pages.learning.kinds.life import life_figure
from healthapp.pages.shared import charts
from healthapp.pages.shared.links import url_of
from healthapp.pages.templatetags.learning import grade_colours

_MOST_IN_A_MATRIX = 8  # grades: more do not fit across a page


def score_context(version: Version) -> dict[str, Any]:
    scores, context = version.scores, dict[str, Any]()
    confusion = scores.get("confusion")
    if confusion and len(confusion["grades"]) > _MOST_IN_A_MATRIX:
        context["mistakes"] = _mistakes(**confusion)
    elif confusion:
        context["confusion"] = [
            (
                truth,
                [
                    _cell(version, truth, said, count)
                    for said, count in zip([*confusion["grades"], ""], row, strict=True)
                ],
            )
            for truth, row in zip(confusion["grades"], confusion["counts"], strict=True)
        ]
    if points := scores.get("points"):
        context["error_plot"] = _error_plot(points, version.model.method.predicts_life)
    return context


def _mistakes(grades: list[str], counts: list[list[int]]) -> list[tuple[str, int, int, str]]:
    """For each true grade: how many were right, of how many, and what the others were taken for."""
    rows = []
    for place, (truth, row) in enumerate(zip(grades, counts, strict=True)):
        answers = zip([*grades, "no verdict"], row, strict=True)
        wrong = [f"{said} ({count:,})" for said, count in answers if count and said != truth]
        rows.append((truth, row[place], sum(row), ", ".join(wrong)))
    return rows


def _cell(version: Version, truth: str, said: str, count: int) -> tuple[int, str]:
    """A count, and what it means for the fleet."""
    if not count:
        return count, "none"
    if truth == said:
        return count, "right"
    fault, called = truth in version.attention, said in version.attention
    return count, "missed" if fault and not called else "false" if called and not fault else "wrong"


def _error_plot(points: list[list[float]], life: bool) -> charts.Figure:
    truth, said = zip(*points, strict=True)
    ends = [min(*truth, *said), max(*truth, *said)]
    what = "life left, cycles" if life else "value"
    return charts.figure(
        [
            {"x": ends, "y": ends, "mode": "lines", "line": {"color": "#8794a1", "dash": "dot"}},
            {
                "x": truth,
                "y": said,
                "name": "",
                "mode": "markers",
                "marker": {"size": 5, "opacity": 0.45, "color": charts.SERIES_COLOURS[0]},
            },
        ],
        height=280,
        showlegend=False,
        xaxis={"title": {"text": f"True {what}"}},
        yaxis={"title": {"text": f"Predicted {what}"}},
    )


def over_time(verdict: Verdict, last: int) -> charts.Figure | None:
    """Its model's last verdicts on its component, each a link. None with fewer than two."""
    own = standing().filter(component=verdict.component_id, model=verdict.model_id)
    slim = own.select_related(None).select_related("observation").defer(None)
    fields = ("beliefs", "value", "low", "high", "observation__time", "observation__cycle")
    shown = list(slim.only(*fields)[:last])[::-1]
    if len(shown) < 2:
        return None
    figure, links = _history(shown, verdict.version), [url_of(each) for each in shown]
    for trace in figure["data"]:
        trace["customdata"] = links
    return figure


def _history(verdicts: Sequence[Verdict], version: Version) -> charts.Figure:
    """Beliefs, or a life with its interval, from the oldest verdict to the newest."""
    dated = all(each.observation.time for each in verdicts)
    x = [each.observation.time if dated else each.observation.cycle for each in verdicts]
    xaxis = {"title": {"text": "" if dated else "Cycle"}}
    if version.model.method.predicts_life:
        return life_figure(x, xaxis, verdicts, version)
    grades = version.in_order({grade for each in verdicts for grade in each.beliefs})
    colours = grade_colours(grades, version.attention)
    bars = [
        {
            "type": "bar",
            "x": x,
            "y": [each.beliefs.get(grade, 0) for each in verdicts],
            "name": grade,
            "marker": {"color": colours[grade]},
        }
        for grade in reversed(grades)
    ]
    yaxis = {"title": {"text": "Belief"}, "tickformat": ".0%", "range": [0, 1]}
    return charts.figure(bars, barmode="stack", bargap=0.05, xaxis=xaxis, yaxis=yaxis)
