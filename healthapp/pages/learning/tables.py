from typing import Any

import django_tables2 as tables
from django.utils.html import format_html_join

from healthapp.fleet.models import Component
from healthapp.learning.models import Model, Verdict, Version
from healthapp.pages.shared import display
from healthapp.pages.shared.links import link_to
from healthapp.pages.shared.tables import NOWRAP, NUMBER, LinkColumn, WhenColumn
from healthapp.pages.templatetags.learning import as_of, score_in_words
from healthapp.recordings.models import Observation


def state_tag(version: Version) -> str:
    if version.is_approved:
        return display.tag("Approved", "good")
    tone = {"training": "info", "failed": "bad"}.get(version.state, "plain")
    return display.tag(version.get_state_display(), tone)


class ModelTable(tables.Table):
    question = LinkColumn()
    component_type = LinkColumn(verbose_name="Asked of")
    kind = tables.Column(verbose_name="Answered by")
    approved = tables.Column(verbose_name="In use", empty_values=(), orderable=False)
    score = tables.Column("In its test", accessor="approved", orderable=False)
    calling = tables.Column(verbose_name="Need attention", attrs=NUMBER)

    def render_kind(self, record: Model) -> str:
        return record.method.title

    def render_approved(self, value: Version | None, record: Any) -> str:
        shown = [link_to(value, f"Version\N{NO-BREAK SPACE}{value.number}")] if value else []
        if value and value.simulated:
            shown.append(display.tag("Simulated", "info"))
        if record.waiting and not record.retired:
            words = "A newer one is ready" if value else "Ready to approve"
            shown.append(link_to(Version(pk=record.waiting), words))
        return format_html_join(" ", "{}", zip(shown)) or "Not in use"

    def render_score(self, value: Version) -> str:
        return score_in_words(value)


class VersionTable(tables.Table):
    number = tables.Column(verbose_name="Version", attrs=NOWRAP)
    state = tables.Column()
    origin = tables.Column(verbose_name="How")
    scores = tables.Column(verbose_name="In its test", empty_values=())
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


class RankingTable(tables.Table):
    component = LinkColumn()
    place = tables.Column(verbose_name="Aircraft or batch", accessor="component")
    headline = LinkColumn(verbose_name="Verdict")
    attention = tables.Column(verbose_name="Raises", attrs=NOWRAP)
    observation = tables.Column(verbose_name="As of", attrs=NOWRAP)

    class Meta:
        orderable = False

    def render_place(self, value: Component) -> str:
        return link_to(value.aircraft) if value.aircraft else value.batch or display.NOTHING

    def render_observation(self, value: Observation) -> str:
        return as_of(value)

    def render_attention(self, record: Verdict) -> Any:
        zone = record.zone if record.attention else "notify" if record.far_out else ""
        return display.zone_badge(zone)
