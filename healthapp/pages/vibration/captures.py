"""The list of captures, and one capture's page."""

from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.html import format_html

from diagnostics.vibration.names import MODE_WINDOW, SCORES
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.health.findings import live
from healthapp.learning import capture_models, labelling
from healthapp.pages.shared import display
from healthapp.pages.shared.tables import NOWRAP, NUMBER, LinkColumn
from healthapp.pages.shared.views import ListPage, Page
from healthapp.pages.vibration import figures
from healthapp.recordings.captures.curves import curves_of
from healthapp.recordings.captures.queries import DIAGNOSES, captures, is_stale
from healthapp.recordings.models import Observation


def diagnosis_tag(capture: Observation) -> str:
    fault = capture.detail["diagnosis"]["fault"]
    return display.tag(DIAGNOSES[fault], {"none": "good", "unclear": "plain"}.get(fault, "bad"))


class CaptureTable(tables.Table):
    order = tables.Column("Capture", attrs=NOWRAP)
    component = LinkColumn("Bearing", order_by="component__name")
    aircraft = LinkColumn("Aircraft", "component__aircraft", orderable=False)
    file = tables.Column("File", "recording__file__name")
    diagnosis = tables.Column("Diagnosis", "detail", orderable=False)
    rms = tables.Column("Level (g)", "values", attrs=NUMBER, orderable=False)
    kurtosis = tables.Column("Kurtosis", "values", attrs=NUMBER, orderable=False)
    label = tables.Column()

    def render_order(self, record: Observation) -> str:
        url = reverse("capture-detail", args=[record.recording_id])
        return format_html('<a href="{}">{}</a>', url, display.when(record.time))

    def render_diagnosis(self, record: Observation) -> str:
        return diagnosis_tag(record)

    def render_rms(self, value: dict[str, float]) -> str:
        return f"{value['rms']:.3f}"

    def render_kurtosis(self, value: dict[str, float]) -> str:
        return f"{value['kurtosis']:.1f}"


class CaptureFilter(filters.FilterSet):
    q = filters.CharFilter(label="Bearing, aircraft or file", method="search")
    diagnosis = filters.ChoiceFilter(
        "detail__diagnosis__fault", label="Diagnosis", choices=list(DIAGNOSES.items())
    )
    component = filters.NumberFilter("component", widget=forms.HiddenInput, max_value=2**62)

    def search(self, rows: QuerySet[Observation], name: str, text: str) -> QuerySet[Observation]:
        fields = ("component__name", "component__aircraft__registration", "recording__file__name")
        return rows.filter(Q(*((f"{field}__icontains", text) for field in fields), _connector="OR"))


@requires(Right.VIEW)
class CaptureList(ListPage):
    title = "Vibration"
    intro = "Each capture is diagnosed as it arrives, from the rhythm of its impacts."
    table_class, filterset_class = CaptureTable, CaptureFilter
    buttons = [
        ("Upload captures", "upload-create"),
        ("Bearings", "bearing-list"),
        ("Label captures", "captures-label"),
    ]
    empty = (
        "No captures yet. Add a bearing with its geometry, then upload a few seconds of its "
        "vibration as a .wav, .mat, .npy or CSV file."
    )

    def get_queryset(self) -> QuerySet[Observation]:
        return captures()


class CapturePage(Page):
    """A capture is addressed by its recording."""

    @cached_property
    def capture(self) -> Observation:
        return get_object_or_404(captures(), recording=self.kwargs["pk"])


@requires(Right.VIEW)
class CaptureDetail(CapturePage):
    template_name = "vibration/capture.html"

    def get_title(self) -> str:
        return f"{self.capture.component}, {display.when(self.capture.time)}"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        capture = self.capture
        diagnosis, siblings = (
            capture.detail["diagnosis"],
            captures().filter(component=capture.component),
        )
        model = (
            labelling.labelling_models()
            .filter(component_type=capture.component.component_type_id)
            .last()
        )
        return super().get_context_data(
            capture=capture,
            diagnosis=diagnosis,
            diagnosis_tag=diagnosis_tag(capture),
            stale=is_stale(capture),
            faults=[
                {
                    "name": DIAGNOSES[fault],
                    "order": order,
                    "hz": order * diagnosis["basis"]["rpm"] / 60,
                    "score": capture.values.get(SCORES[fault]),
                }
                for fault in DIAGNOSES
                if (order := diagnosis["basis"]["orders"].get(fault))
            ],
            findings=live().filter(observation=capture),
            earlier=siblings.filter(order__lt=capture.order).first(),
            later=siblings.filter(order__gt=capture.order).last(),
            grades=model.grades if model else capture_models.CAPTURE_GRADES,
            mode_window=MODE_WINDOW,
            **_figures(capture),
            **context,
        )


def _figures(capture: Observation) -> dict[str, Any]:
    curves, diagnosis = curves_of(capture), capture.detail["diagnosis"]
    if not curves:
        return {}
    drawn = {
        "waveform": figures.line_figure(curves["waveform"], "Time (s)", "Acceleration (g)"),
        "spectrum": figures.line_figure(curves["spectrum"], "Frequency (Hz)", "Amplitude (g)"),
        "modes": figures.modes_figure(curves["modes"], diagnosis["basis"]["sample_rate"]),
    }
    if curves["envelope"].size:
        marks = diagnosis["frequencies"], diagnosis["fault"]
        drawn["envelope"] = figures.envelope_figure(curves["envelope"], *marks)
    return drawn
