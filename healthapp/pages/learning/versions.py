"""Training a version, reading its scores, and approving it."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning import answering, approvals, exchange, trials, versions
from healthapp.learning.models import LabelSource, Model, Version
from healthapp.pages.learning import figures
from healthapp.pages.learning.forms import ApprovalForm, ImportForm, TrainingForm, TrialForm
from healthapp.pages.learning.models import MODELS
from healthapp.pages.learning.tables import state_tag
from healthapp.pages.shared.views import ConfirmPage, FormPage, Page, errors_on

VERSIONS = Version.objects.select_related("model", "created_by")


@requires(Right.TRAIN)
class ModelTrain(FormPage):
    queryset = MODELS
    template_name = "learning/train.html"
    title, submit, done = "Train “{object}”", "Train", ""
    intro = "This makes a new version. Nothing changes for the fleet until a manager approves it."

    def get_form_class(self) -> type[forms.Form]:
        return type("Training", (TrainingForm, self.object.method.settings_form), {})

    def get_initial(self) -> dict[str, Any]:
        last = self.object.versions.filter(origin=Version.Origin.TRAINED).values("settings").first()
        return {**(last["settings"] if last else {}), **super().get_initial()}

    def save(self, form: forms.Form) -> Version:
        settings = dict(form.cleaned_data)
        seed, percent = settings.pop("seed"), settings.pop("held_out")
        return versions.train(self.user, self.object, settings, seed, percent / 100)


@requires(Right.VIEW)
class VersionDetail(Page):
    queryset = VERSIONS
    title = "{object.model.method.title}, version {object.number}"
    template_name = "learning/version.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        version = self.object
        context |= {
            "version": version,
            "state_tag": state_tag(version),
            "inputs": answering.inputs_of(version),
            "settings": list(_settings_in_words(version)),
        }
        if version.state == Version.State.READY:
            context |= figures.score_context(version) | self.trial(context["inputs"])
            context |= _kind_context(self.request, version)
        return super().get_context_data(**context)

    def trial(self, inputs: list[Any]) -> dict[str, Any]:
        if not trials.can_be_tried(self.object):
            return {}
        form, trial = TrialForm(self.request.GET, inputs, self.user.preferred_units), None
        if form.is_valid():
            with errors_on(form):
                trial = trials.try_inputs(self.object, form.values())
        return {"trial_form": form, "trial": trial}


def _settings_in_words(version: Version) -> Iterator[tuple[str, Any]]:
    """As the training form put them, without those that were left empty."""
    for bound in version.model.method.settings_form():
        if (value := version.settings.get(bound.name)) not in (None, "", []):
            choices = getattr(bound.field, "choices", ())
            yield str(bound.label), next((words for key, words in choices if key == value), value)


def _kind_context(request: HttpRequest, version: Version) -> dict[str, Any]:
    name = f"healthapp.pages.learning.kinds.{version.model.kind}"
    context = getattr(import_module(name), "context", None) if find_spec(name) else None
    return dict(context(request, version)) if context else {}


@requires(Right.APPROVE)
class VersionApprove(FormPage):
    queryset = VERSIONS
    template_name = "learning/approve.html"
    title, submit, done = "Approve version {object.number}?", "Approve", "Approved."

    def get_form_class(self) -> type[forms.Form]:
        return forms.Form if self.object.label_source == LabelSource.OWN else ApprovalForm

    def get_initial(self) -> dict[str, Any]:
        model = self.object.model
        usual = {"zone": model.zone or "notify", "earlier": model.approved_id is None}
        return usual | super().get_initial()

    def save(self, form: forms.Form) -> Model:
        approvals.approve(self.user, self.object, **form.cleaned_data)
        return Model.objects.get(pk=self.object.model_id)


@requires(Right.TRAIN)
class VersionCancel(ConfirmPage):
    queryset = VERSIONS
    title, submit, done = "Cancel version {object.number}?", "Cancel training", "Cancelled."

    def save(self, form: forms.Form) -> None:
        versions.cancel(self.user, self.object)


@requires(Right.TRAIN)
class ModelImport(FormPage):
    form_class = ImportForm
    title, submit, done, back = "Import a model", "Import", "", "model-list"
    intro = "It is checked and scored, and judges nothing until a manager approves it."

    def save(self, form: ImportForm) -> Version:
        return exchange.import_version(self.user, **form.cleaned_data)


@requires(Right.TRAIN)
def version_export(request: HttpRequest, pk: int) -> HttpResponse:
    return exchange.download(get_object_or_404(VERSIONS, pk=pk, state=Version.State.READY))
