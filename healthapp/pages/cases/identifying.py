"""Identifying a failure from what is seen on the part."""

from typing import Any

from django import forms
from django.http import HttpResponse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import identifying
from healthapp.cases.cases import STATES
from healthapp.cases.models import Case
from healthapp.fleet.models import ComponentType
from healthapp.pages.cases.ticks import FeatureForm
from healthapp.pages.shared.views import FormPage, errors_on

_CONFIRMED = Case.objects.filter(**STATES["confirmed"])


class IdentifyForm(FeatureForm):
    component_type = forms.ModelChoiceField(
        ComponentType.objects.filter(pk__in=_CONFIRMED.values("component_type")),
        label="Compare with failures of",
        required=False,
        empty_label="Every component type",
    )


@requires(Right.VIEW)
class Identify(FormPage):
    title, template_name, form_class = "Identify a failure", "cases/identify.html", IdentifyForm
    intro = "Tick what you see, and what you looked for and did not find. Leave the rest unknown."

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"preferred": self.user.preferred_units}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_cases=_CONFIRMED.exists(), **context)

    def form_valid(self, form: IdentifyForm) -> HttpResponse:
        diagnosis = None
        with errors_on(form):
            diagnosis = identifying.identify(**form.cleaned_data)
        return self.render_to_response(self.get_context_data(form=form, diagnosis=diagnosis))
