from typing import Any

import django_tables2 as tables
from django.utils.html import format_html

from healthapp.learning.models import Model, Verdict, Version
from healthapp.pages.shared import display
from healthapp.pages.shared.links import link_to
from healthapp.pages.shared.tables import NOWRAP, NUMBER, LinkColumn, WhenColumn


def score_in_words(version: Version) -> str:
    """The held-out score, in one line."""
    if not version.scores.get("contenders"):
        return "Not scored" if version.state == Version.State.READY else display.NOTHING
    score = version.scores["contenders"][0]
    parts = []
    if "accuracy" in score:
        parts.append(f"{score['accuracy']:.0%} right")
    elif "rmse" in score:
        parts.append(f"typically {score['rmse']:.3g} cycles off")
    if score["faults"]:
        parts.append(f"missed {score['missed_faults']:,} of {score['faults']:,} faults")
    return ", ".join(parts)


def state_tag(version: Version) -> str:
    if version.is_approved:
        return display.tag("Approved", "good")
    tone = {"training": "info", "failed": "bad"}.get(version.state, "plain")
    return display.tag(version.get_state_display(), tone)


class ModelTable(tables.Table):  # type: ignore[misc]
    question = LinkColumn()
    component_type = LinkColumn(verbose_name="Asked of")
    kind = tables.Column(verbose_name="Answered by")
    approved = tables.Column(verbose_name="In use", default="Not in use", orderable=False)
    score = tables.Column("On parts it never saw", accessor="approved", orderable=False)
    calling = tables.Column(verbose_name="Need attention", attrs=NUMBER)

    def render_kind(self, record: Model) -> str:
        return record.method.title

    def render_approved(self, value: Version) -> str:
        link = link_to(value, f"Version {value.number}")
        return format_html(
            "{} {}", link, display.tag("Simulated", "info") if value.simulated else ""
        )

    def render_score(self, value: Version) -> str:
        return score_in_words(value)


class VersionTable(tables.Table):  # type: ignore[misc]
    number = tables.Column(verbose_name="Version", attrs=NOWRAP)
    state = tables.Column()
    origin = tables.Column(verbose_name="How")
    scores = tables.Column(verbose_name="On parts it never saw", empty_values=())
    created_by = tables.Column(verbose_name="By")
    created_at = WhenColumn(verbose_name="Made")

    class Meta:
        orderable = False

    def render_number(self, record: Version) -> str:
        return link_to(record, f"Version {record.number}")

    def render_state(self, record: Version) -> str:
        return state_tag(record)

    def render_scores(self, record: Version) -> str:
        return record.message or score_in_words(record)


class RankingTable(tables.Table):  # type: ignore[misc]
    component = LinkColumn()
    aircraft = LinkColumn(accessor="component__aircraft", verbose_name="Aircraft")
    headline = LinkColumn(verbose_name="Verdict")
    attention = tables.Column(verbose_name="Raises")
    observation = tables.Column(verbose_name="As of", attrs=NOWRAP)

    class Meta:
        orderable = False

    def render_attention(self, record: Verdict) -> Any:
        zone = record.zone if record.attention else "notify" if record.far_out else ""
        return display.zone_badge(zone)
