"""The table of findings that several pages show."""

import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from healthapp.health.findings import live
from healthapp.health.models import Finding
from healthapp.pages.shared import display
from healthapp.pages.shared.tables import NAME, NOWRAP, LinkColumn, MessageColumn, ZoneColumn


def finding_rows() -> QuerySet[Finding]:
    rows = live().select_related("component", "observation")
    return rows.defer(
        *(f"observation__{name}" for name in ("values", "detail", "memory", "checks"))
    )


def finding_url(finding: Finding) -> str:
    """Its chart, zoomed to the moment; for a row of a table, its component's trend."""
    if finding.observation.source == finding.observation.Source.TABLE:
        return reverse("component-trend", args=[finding.component_id])
    return f"{reverse('recording-detail', args=[finding.recording_id])}?finding={finding.pk}#charts"


class FindingTable(tables.Table):
    zone = ZoneColumn()
    start = tables.Column("When", empty_values=(), attrs=NAME)
    component = LinkColumn(attrs=NAME)
    message = MessageColumn("Finding")
    kind = tables.Column()
    alert_id = tables.Column("Alert", attrs=NOWRAP)

    class Meta:
        orderable = False
        empty_text = "No findings."

    def render_start(self, record: Finding) -> str:
        when = display.when(record.start) if record.start else record.observation
        return format_html('<a href="{}">{}</a>', finding_url(record), when)

    def render_alert_id(self, value: int) -> str:
        return format_html(
            '<a href="{}">Alert {}</a>', reverse("alert-detail", args=[value]), value
        )
