"""The form with which a case is entered and changed."""

from functools import cached_property
from typing import Any

from django import forms
from django.shortcuts import get_object_or_404

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import cases, photographs
from healthapp.cases.models import MOST_TEXT, Case, FailureMode
from healthapp.fleet.models import Component, ComponentType
from healthapp.health import alert_cases
from healthapp.health.models import Alert
from healthapp.pages.cases.cases import CASES
from healthapp.pages.cases.ticks import FeatureForm
from healthapp.pages.shared.ids import asked_id
from healthapp.pages.shared.views import FormPage
from healthapp.pages.uploads.views import SeveralFiles


def _text(help_text: str) -> forms.CharField:
    return forms.CharField(
        required=False, max_length=MOST_TEXT, widget=forms.Textarea, help_text=help_text
    )


class CaseForm(FeatureForm):
    component_type = forms.ModelChoiceField(ComponentType.objects.all(), required=False)
    description = _text("What failed, where and when, and what was seen.")
    mode = forms.ModelChoiceField(
        FailureMode.objects.filter(retired=False),
        label="Failure mode",
        required=False,
        empty_label="Not known yet",
    )
    cause = _text("Why it happened.")
    remedy = _text("What was done about it.")
    photographs = forms.Field(
        required=False,
        widget=SeveralFiles({"accept": "image/*"}),
        help_text=f"JPEG, PNG, TIFF, WebP or BMP, up to {photographs.MOST_BYTES >> 20} MB each.",
    )

    def given(self) -> dict[str, Any]:
        fields = dict(self.cleaned_data)
        return {"pictures": photographs.read_pictures(fields.pop("photographs") or []), **fields}


class CasePage(FormPage):
    form_class, template_name, back = CaseForm, "cases/form.html", "case-list"
    component: Component | None

    def get_form_kwargs(self) -> dict[str, Any]:
        had = self.object.features if self.object else {}
        return super().get_form_kwargs() | {"preferred": self.user.preferred_units, "had": had}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if self.component:
            del form.fields["component_type"]
        if self.object:
            form.fields["mode"].queryset |= FailureMode.objects.filter(pk=self.object.mode_id)
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(component=self.component, **context)


@requires(Right.ENTER_CASES)
class CaseCreate(CasePage):
    title, submit, done = "Enter a case", "Save the case", "Saved. A manager can now confirm it."

    def _named(self, name: str, model: Any) -> Any:
        pk = asked_id(self.request, name)
        return None if pk is None else get_object_or_404(model, pk=pk)

    @cached_property
    def alert(self) -> Alert | None:
        return self._named("alert", Alert)

    @cached_property
    def component(self) -> Component | None:  # type: ignore[override]
        return self.alert.component if self.alert else self._named("component", Component)

    def get_initial(self) -> dict[str, Any]:
        described = {"description": alert_cases.description_of(self.alert)} if self.alert else {}
        return described | super().get_initial() | self.request.POST.dict()

    def get_form_kwargs(self) -> dict[str, Any]:
        options = super().get_form_kwargs()
        # “Identify a failure” hands over its ticks, to be finished before they are saved.
        return options | {"data": None, "files": None} if "keep" in self.request.POST else options

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        observed = alert_cases.features_of(self.alert) if self.alert else []
        said = [(feature, feature.say(value)) for feature, value in observed]
        return super().get_context_data(alert=self.alert, observed=said, **context)

    def save(self, form: CaseForm) -> Case:
        if self.alert:
            return alert_cases.enter_case_from(self.user, self.alert, **form.given())
        return cases.enter_case(self.user, component=self.component, **form.given())


@requires(Right.ENTER_CASES)
class CaseEdit(CasePage):
    queryset, title = CASES, "Change {object}"
    intro = "A confirmed case waits for a manager again after any change but a new photograph."

    @cached_property
    def component(self) -> Component | None:  # type: ignore[override]
        return self.object.component

    def get_initial(self) -> dict[str, Any]:
        names = ("component_type", "description", "mode", "cause", "remedy")
        return {name: getattr(self.object, name) for name in names}

    def save(self, form: CaseForm) -> Case:
        return cases.change_case(self.user, self.object, **form.given())
