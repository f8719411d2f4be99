from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.template.defaultfilters import pluralize
from django.template.loader import select_template

from healthapp.learning.models import Version
from healthapp.learning.verdicts import latest
from healthapp.pages.shared.charts import ZONE_COLOURS
from healthapp.pages.shared.display import NOTHING, when
from healthapp.pages.shared.tags import quantity
from healthapp.recordings.models import Observation

register = template.Library()
register.simple_tag(latest, name="opinions_on")

_CALM = (ZONE_COLOURS["safe"], "#56a5d8", "#0f8b8d", "#7b4fb5")
_WORRYING = (ZONE_COLOURS["alarm"], "#8a3b08", ZONE_COLOURS["notify"], "#b5509c")


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}" if isinstance(share, int | float) else "—"


@register.simple_tag(takes_context=True)
def reading(context: template.RequestContext, value: Any, unit: str) -> str:
    """A number in the reader's unit, or a category as it is."""
    return value if isinstance(value, str) else quantity(context, value, unit)


@register.filter
def as_of(observation: Observation) -> str:
    return when(observation.time) if observation.time else str(observation)


@register.filter
def score_in_words(version: Version) -> str:
    """The held-out score, in one line."""
    if not version.scores.get("contenders"):
        return "Not scored" if version.state == Version.State.READY else NOTHING
    score = version.scores["contenders"][0]
    if "accuracy" not in score:
        return f"typically {score['rmse']:,.1f} cycles off" if "rmse" in score else "no verdicts"
    parts = [f"{score['accuracy']:.0%} right"]
    if score["faults"]:
        parts.append(f"missed {score['missed_faults']:,} of {score['faults']:,} faults")
    if score["healthy"] and version.attention:
        parts.append(f"{score['false_alarms']:,} false alarm{pluralize(score['false_alarms'])}")
    return ", ".join(parts)


@register.filter
def beside(first: Iterable[Any], second: Iterable[Any]) -> list[tuple[Any, Any]]:
    return list(zip(first, second, strict=True))


@register.filter
def kind_template(kind: str, suffix: str = "") -> Any:
    """A kind's own part of a page, which it need not have."""
    return select_template([f"learning/kinds/{kind}{suffix}.html", "learning/kinds/plain.html"])


@register.inclusion_tag("learning/beliefs.html")
def belief_bar(beliefs: Mapping[str, float], attention: list[str]) -> dict[str, Any]:
    colours = grade_colours(list(beliefs), attention)
    shares = [(grade, belief, colours[grade]) for grade, belief in beliefs.items()]
    shares.append(("unassigned", 1 - sum(beliefs.values()), "#c5cdd6"))
    return {"shares": [share for share in shares if share[1] >= 0.005]}


def grade_colours(grades: list[str], attention: list[str]) -> dict[str, str]:
    sides = (
        ([grade for grade in grades if grade not in attention], _CALM),
        ([grade for grade in grades if grade in attention], _WORRYING),
    )
    return {
        grade: colours[place % len(colours)]
        for side, colours in sides
        for place, grade in enumerate(side)
    }
