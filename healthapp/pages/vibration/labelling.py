"""Labelling, with the observations that would teach a model most at the top."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import ComponentType
from healthapp.learning import gathering, labelling
from healthapp.learning.checks import FEWEST_ROWS
from healthapp.learning.models import Model
from healthapp.pages.shared.views import FormPage, Page, user_of
from healthapp.pages.vibration.captures import capture_link, diagnosis_tag
from healthapp.recordings.captures.bearings import bearings
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation

PER_PAGE = 20


@requires(Right.LABEL)
class Labelling(Page):
    title, template_name = "Label what teaches most", "vibration/labelling.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        models = list(labelling.labelling_models().select_related("component_type"))
        chosen = [each for each in models if str(each.pk) == self.request.GET.get("model")]
        if models:
            context |= self._queue((chosen or models)[-1])
        return super().get_context_data(models=models, **context)

    def _queue(self, model: Model) -> dict[str, Any]:
        candidates = labelling.worth_labelling(model)
        page = Paginator(candidates, PER_PAGE).get_page(self.request.GET.get("page"))
        shown = Observation.objects.select_related("component", "recording__file").in_bulk(
            [candidate.observation_id for candidate in page]
        )
        labelled = gathering.candidates(model.component_type_id, model).exclude(label="")
        return {
            "model": model,
            "version": labelling.newest_version(model),
            "labelled": labelled.count(),
            "fewest": FEWEST_ROWS,
            "disputed": sum(candidate.disputed for candidate in candidates),
            "page": page,
            "rows": [{"candidate": each, **_row(shown[each.observation_id])} for each in page],
        }


def _row(observation: Observation) -> dict[str, Any]:
    if observation.source != Observation.Source.CAPTURE:
        return {"observation": observation, "title": str(observation)}
    diagnosis = diagnosis_tag(observation)
    return {"observation": observation, "title": capture_link(observation), "diagnosis": diagnosis}


@requires(Right.LABEL)
@require_POST
def give_label(request: HttpRequest, pk: int) -> HttpResponse:
    """Goes back to the labelling page where that names its model, or else to the capture."""
    observation = get_object_or_404(gathering.usable(), pk=pk)
    try:
        label = forms.CharField(required=False).clean(request.POST.get("label"))
        label_observations(user_of(request), [observation], label)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        said = f"is labelled “{label}”" if label else "has no label now"
        messages.success(request, f"{observation.component}, {observation} {said}.")
    if (model := request.POST.get("model", "")).isdecimal():
        return redirect(f"{reverse('labelling')}?model={model}")
    return redirect("capture-detail", observation.recording_id)


class ModelForm(forms.Form):
    component_type = forms.ModelChoiceField(
        ComponentType.objects.filter(pk__in=bearings().values("component_type")),
        label="Type of bearing",
        empty_label=None,
    )
    features = forms.ChoiceField(
        label="Learn from",
        choices={
            "rich": "Level, fault scores, bands and modes (fewer errors)",
            "entropies": "The modes' entropies alone, as in the paper",
        },
    )


@requires(Right.TRAIN)
class ModelCreate(FormPage):
    form_class, title, submit = ModelForm, "Learn from labelled captures", "Set up the model"
    intro = "A model adds to the envelope diagnosis, which goes on without it."
    back, done = "labelling", "Label some captures, and then train the model."

    def save(self, form: ModelForm) -> str:
        model = labelling.define_capture_model(self.user, **form.cleaned_data)
        return f"{reverse('labelling')}?model={model.pk}"
