"""Asking for a report, and reading one."""

from base64 import b64encode
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.html import format_html

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Component
from healthapp.pages.shared import display
from healthapp.pages.shared.links import detail_url, link_to
from healthapp.pages.shared.tables import WhenColumn
from healthapp.pages.shared.views import FormPage, ListPage, Page
from healthapp.reports import issuing
from healthapp.reports.downloads import download
from healthapp.reports.models import Kind, Report

MOST_ROWS = 60  # of each table, until the reader asks for all
KIND_CHOICES = [
    (Kind.HEALTH, "Health: status and reasons, with charts, counts and the bounds used"),
    (Kind.MAINTENANCE, "Maintenance: what to do, by aircraft, in order of urgency"),
    (Kind.MIS, "Management (MIS): fleet status, use, alerts and data coverage"),
    (Kind.RELIABILITY, "Reliability: removal rates, MTBUR, MTBF and alert levels"),
]


def aircraft_field() -> "forms.ModelChoiceField[Aircraft]":
    return forms.ModelChoiceField(Aircraft.objects.all(), required=False, empty_label="Whole fleet")


_ROOMY = {"td": {"style": "min-width: 7rem"}}


class ReportTable(tables.Table):
    id = tables.Column("No.")
    kind = tables.Column("Report")
    subject = tables.Column("About", attrs=_ROOMY)
    requested_at = WhenColumn("Asked for", attrs=_ROOMY)
    requested_by = tables.Column("By", default="A schedule")
    headline = tables.Column("Summary", orderable=False, empty_values=())

    def render_kind(self, value: str, record: Report) -> str:
        mark = display.tag("Simulated", "info") if record.simulated else ""
        return format_html('<span class="text-nowrap">{}</span> {}', link_to(record, value), mark)

    def render_headline(self, value: str, record: Report) -> str:
        if record.state == "failed":
            return display.tag("Not made", "bad")
        return value if record.issued_at else display.tag("Being made")


class ReportFilter(django_filters.FilterSet):
    kind = django_filters.ChoiceFilter(label="Kind", choices=Kind.choices)
    aircraft = django_filters.ModelChoiceFilter(label="Aircraft", queryset=Aircraft.objects.all())


@requires(Right.VIEW)
class ReportList(ListPage):
    title, intro = "Reports", "A report never changes once it is issued."
    queryset = Report.objects.select_related("requested_by", "job")
    table_class, filterset_class = ReportTable, ReportFilter
    buttons = [("Make a report", "report-create"), ("Schedules", "schedule-list")]
    empty = "No report has been made yet. Make one now, or set a schedule."


class ReportForm(forms.Form):
    kind = forms.ChoiceField(choices=KIND_CHOICES, widget=forms.RadioSelect, initial=Kind.HEALTH)
    aircraft = aircraft_field()
    component = forms.ModelChoiceField(
        Component.objects.all(), required=False, widget=forms.HiddenInput
    )
    first_day = forms.DateField(required=False)
    last_day = forms.DateField(required=False)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        # The page hides the days for the kinds that have no period.
        unused = () if given.get("kind") in issuing.USUAL_DAYS else ("first_day", "last_day")
        return {name: value for name, value in given.items() if name not in unused}


@requires(Right.MAKE_REPORTS)
class NewReport(FormPage):
    title, template_name = "Make a report", "reports/new.html"
    form_class, submit, done, back = ReportForm, "Make the report", "", "report-list"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        named = str(context["form"]["component"].value() or "")
        if named.isdecimal() and len(named) < 10:
            context["component"] = get_object_or_404(Component, pk=named)
        return context

    def save(self, form: ReportForm) -> Report:
        return issuing.request_report(self.user, **form.cleaned_data)


@requires(Right.VIEW)
class ReportDetail(Page):
    queryset = Report.objects.select_related("job", "delivery")
    title, template_name = "{object}", "reports/report.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if self.object.issued_at:
            context["document"] = document = issuing.content_of(self.object)
            most = None if "all" in self.request.GET else MOST_ROWS
            for block in (each for part in document["sections"] for each in part["blocks"]):
                _prepare(block, most)
        return super().get_context_data(**context)


def _prepare(block: dict[str, Any], most_rows: int | None) -> None:
    for chart in block.get("charts", []):
        chart["source"] = f"data:image/svg+xml;base64,{b64encode(chart['svg'].encode()).decode()}"
    if block["block"] == "table":
        block["total"], block["rows"] = len(block["rows"]), block["rows"][:most_rows]
        shares = sum(column["share"] for column in block["columns"])
        for column in block["columns"]:
            column["percent"] = round(85 * column["share"] / shares) or 1
        for row in block["rows"]:
            for cell, column in zip(row, block["columns"], strict=True):
                cell["html"] = _cell(cell, column)


def _cell(cell: dict[str, Any], column: dict[str, Any]) -> str:
    text = cell["text"]
    if cell["level"]:
        text = format_html('<span class="level level-{}">{}</span>', cell["level"], text)
    if url := cell["link"] and detail_url(*cell["link"]):
        text = format_html('<a href="{}">{}</a>', url, text)
    detail = cell["detail"] and format_html('<div class="muted small">{}</div>', cell["detail"])
    style = "number" if column["numeric"] else "" if column["share"] else "short"
    return format_html('<td class="{}">{}{}</td>', style, text, detail)


@requires(Right.VIEW)
def file(request: HttpRequest, pk: int, part: str) -> HttpResponse:
    return download(get_object_or_404(Report, pk=pk), part)
