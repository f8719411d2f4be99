from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft
from healthapp.health.findings import parameters_in
from healthapp.health.gathering import with_worst_zone, worst_zone_first
from healthapp.health.tally import tally
from healthapp.health.traces import Panel, panels_of
from healthapp.maintenance.resets import of_cylinder
from healthapp.pages.findings import FindingTable, finding_rows
from healthapp.pages.flights.figure import flight_figure, window_around, zoomed
from healthapp.pages.shared import display
from healthapp.pages.shared.links import link_to
from healthapp.pages.shared.tables import (
    FILE_NAME,
    NOWRAP,
    NUMBER,
    DurationColumn,
    LinkColumn,
    ZoneColumn,
)
from healthapp.pages.shared.views import ListPage, Page, paged, user_of
from healthapp.pages.values import ObservationTable, key_value_grid
from healthapp.recordings.copies import copies_of
from healthapp.recordings.models import LOG_KINDS, Recording


def recording_rows() -> QuerySet[Recording]:
    recordings = Recording.objects.filter(counted=True).select_related("aircraft", "file")
    return with_worst_zone(recordings.defer("parameters", "quality", "file__question"))


class RecordingTable(tables.Table):
    time = tables.Column("Start", attrs=NOWRAP)
    aircraft = LinkColumn(attrs=NOWRAP)
    kind = tables.Column(attrs=NOWRAP)
    seconds = DurationColumn("Length", attrs=NUMBER)
    landings = tables.Column(attrs=NUMBER)
    worst_zone = ZoneColumn("Worst finding", orderable=False)
    file = tables.Column(attrs=FILE_NAME, orderable=False)

    def render_time(self, record: Recording) -> str:
        return link_to(record, display.when(record.start) if record.start else "Undated")

    def render_landings(self, record: Recording) -> str:
        return str(record.landings) if record.kind in LOG_KINDS else "—"

    def render_seconds(self, record: Recording) -> str:
        return display.duration(None if record.kind == Recording.Kind.TABLE else record.seconds)


class RecordingFilter(django_filters.FilterSet):
    aircraft = django_filters.ModelChoiceFilter(label="Aircraft", queryset=Aircraft.objects.all())
    kind = django_filters.ChoiceFilter(label="Kind", choices=Recording.Kind.choices)


@requires(Right.VIEW)
class RecordingList(ListPage):
    title, intro = "Flights", "Every flight, ground run, table and capture, newest first."
    queryset, table_class, filterset_class = recording_rows(), RecordingTable, RecordingFilter
    buttons = [("Upload files", "upload-create")]
    empty = "No flights yet. Upload an aircraft's logs."


class ChartChoice(forms.Form):
    finding = forms.IntegerField(required=False)
    everything = forms.BooleanField(required=False)
    start = forms.FloatField(required=False)
    end = forms.FloatField(required=False)


def _chosen_panels(
    request: HttpRequest, recording: Recording
) -> tuple[list[Panel], dict[str, Any]]:
    """First the panels of the finding in the address, then its cylinder's, then other findings'."""
    form = ChartChoice(request.GET)
    form.is_valid()
    choice = form.cleaned_data
    panels = panels_of(recording, user_of(request).preferred_units, choice["everything"])
    chosen = [f for panel in panels for f in panel.findings if f.pk == choice.get("finding")]
    names = [name for each in chosen for name in parameters_in(each.condition)]
    cylinder = {each for name in names for each in of_cylinder(name)}
    panels.sort(
        key=lambda panel: (
            all(finding.pk != choice.get("finding") for finding in panel.findings),
            not any(line.name in cylinder for line in panel.lines),
            not panel.findings,
        )
    )
    return panels, choice


@requires(Right.VIEW)
class RecordingDetail(Page):
    template_name = "flights/recording.html"
    queryset = Recording.objects.select_related("aircraft", "file__upload")

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.object.kind == Recording.Kind.CAPTURE:
            return redirect("capture-detail", self.object.pk)
        return super().get(request, *args, **kwargs)

    def get_title(self) -> str:
        recording = self.object
        if recording.kind in LOG_KINDS and recording.start:
            return f"{recording.get_kind_display()} of {display.when(recording.start)}"
        return str(recording.file)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        findings = finding_rows().filter(recording=self.object)
        table = FindingTable(findings.order_by(worst_zone_first(), "-order", "offset"), prefix="f-")
        own = self._log() if self.object.kind in LOG_KINDS else self._table()
        return super().get_context_data(findings=paged(self.request, table, 10), **own, **context)

    def _table(self) -> dict[str, Any]:
        rows = self.object.observations.filter(counted=True).order_by("id")
        table = ObservationTable.of(rows.select_related("component"), self.user.preferred_units)
        return {"rows": paged(self.request, table, 25)}

    def _log(self) -> dict[str, Any]:
        recording, preferred = self.object, self.user.preferred_units
        panels, choice = _chosen_panels(self.request, recording)
        found = [finding for panel in panels for finding in panel.findings]
        focus = next((each for each in found if each.pk == choice.get("finding")), None)
        window = window_around(focus, recording.seconds) if focus else None
        observations = recording.observations.filter(counted=True).order_by("component")
        flights = Recording.objects.filter(
            aircraft=recording.aircraft_id, counted=True, kind=Recording.Kind.FLIGHT
        )
        return {
            "figure": flight_figure(panels, window, preferred) if panels else None,
            "focus": focus,
            "airborne_seconds": recording.airborne_hours * 3600,
            "everything": choice["everything"],
            "copies": [] if recording.counted else [c for c in copies_of(recording) if c.counted],
            "earlier": flights.filter(time__lt=recording.time).first(),
            "later": flights.filter(time__gt=recording.time).last(),
            "observations": [
                {
                    "observation": each,
                    "grid": key_value_grid(each.values, preferred),
                    "unchecked": [rule for rule in tally([each]) if rule.not_evaluated],
                }
                for each in observations.select_related("component")
            ],
        }


@requires(Right.VIEW)
def zoomed_lines(request: HttpRequest, pk: int) -> JsonResponse:
    """The chart's lines again, in full detail between `start` and `end`."""
    recording = get_object_or_404(Recording, pk=pk, kind__in=LOG_KINDS)
    panels, choice = _chosen_panels(request, recording)
    start, end = choice.get("start"), choice.get("end")
    window = (start, end) if start is not None and end is not None and start < end else None
    return JsonResponse(zoomed(panels, window))
