from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.urls import path, reverse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import BaselineReset, Component
from healthapp.health import baselines
from healthapp.health.findings import severity
from healthapp.health.trends import MOST_POINTS, USUAL_POINTS, Line, trend_of
from healthapp.learning import verdicts
from healthapp.pages.learning.figures import over_time
from healthapp.pages.shared.views import FormPage, Page
from healthapp.pages.trends.figure import trend_figure

SPANS = (30, USUAL_POINTS, MOST_POINTS)


def _worst_severity(line: Line) -> int:
    return max((severity(point.zone) for point in line.points), default=0)


@requires(Right.VIEW)
class TrendPage(Page):
    queryset = Component.objects.select_related("aircraft")
    title, template_name = "Trends of {object}", "trends/trend.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        asked = self.request.GET
        last = next((span for span in SPANS if str(span) == asked.get("last")), USUAL_POINTS)
        choices = {name: asked.get(name, "") for name in ("parameter", "statistic", "source")}
        try:
            trend = trend_of(self.object, last=last, **choices)
        except ValidationError:
            # A choice that suited another parameter or span is dropped.
            trend = trend_of(self.object, last=last)
        height = 420 if len(trend.lines) == 1 else 270
        context["charts"] = [
            (line, trend_figure(trend, line, self.user.preferred_units, height))
            for line in sorted(trend.lines, key=_worst_severity, reverse=True)
        ]
        context["lives"] = [
            (verdict, over_time(verdict, last))
            for opinion in verdicts.latest(self.object)
            for verdict in opinion.verdicts
            if verdict.model.method.predicts_life
        ]
        return super().get_context_data(trend=trend, last=last, spans=SPANS, **context)


class ResetForm(forms.Form):
    kind = forms.ChoiceField(
        label="What happened",
        widget=forms.RadioSelect,
        choices=[
            (BaselineReset.Kind.ACCEPTED, "Accepted as normal: the baseline starts afresh"),
            (
                BaselineReset.Kind.REPAIR,
                "Repair: it is still judged against the time before the fault",
            ),
            (
                BaselineReset.Kind.REPLACEMENT,
                "Replacement: the baseline starts afresh after break-in",
            ),
        ],
    )
    time = forms.DateTimeField(
        label="From (UTC)", required=False, help_text="If blank, from this moment."
    )
    cycle = forms.IntegerField(
        label="After cycle", required=False, min_value=0, help_text="If blank, the latest."
    )
    parameters = forms.MultipleChoiceField(
        label="Only these parameters",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none for all of them.",
    )
    note = forms.CharField(label="Why", max_length=500)

    def __init__(self, component: Component, **options: Any) -> None:
        super().__init__(**options)
        self.fields["parameters"].choices = baselines.resettable(component).items()  # type: ignore[attr-defined]
        del self.fields["cycle" if baselines.last_undated_cycle(component) is None else "time"]


@requires(Right.RESET_BASELINES)
class ResetPage(FormPage):
    queryset = Component.objects.all()
    form_class, template_name = ResetForm, "trends/reset.html"
    title, submit = "Reset the baseline of {object}", "Reset the baseline"
    intro = (
        "A fresh baseline takes whatever follows as normal, and finds nothing for three flights. "
        "Limits still apply, and open alerts stay open."
    )
    done = "The baseline was reset. Later flights are being judged again."

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"component": self.object}

    def back_url(self) -> str:
        return reverse("component-trend", args=[self.object.pk])

    def save(self, form: ResetForm) -> None:
        baselines.reset(self.user, self.object, **form.cleaned_data)


urlpatterns = [
    path("components/<int:pk>/trend/", TrendPage.as_view(), name="component-trend"),
    path("components/<int:pk>/reset/", ResetPage.as_view(), name="component-reset"),
]
