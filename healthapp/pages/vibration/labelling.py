"""Labelling one capture, and the way to the page that labels many."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning.kinds.tri_training import KIND
from healthapp.learning.labelling import labelling_models
from healthapp.pages.shared.links import with_query
from healthapp.pages.shared.views import user_of
from healthapp.recordings.captures.queries import captures
from healthapp.recordings.labels import label_observations


@requires(Right.LABEL)
@require_safe
def label_captures(request: HttpRequest) -> HttpResponse:
    """Leads to the labels of the newest capture's model, or first to defining one."""
    if not (capture := captures().first()):
        messages.warning(request, "Upload some captures first.")
        return redirect("capture-list")
    type_id = capture.component.component_type_id
    if model := labelling_models().filter(component_type=type_id).last():
        return redirect("model-label", model.pk)
    choice = {"component_type": type_id, "kind": KIND.name}
    return redirect(with_query(reverse("model-create"), choice))


@requires(Right.LABEL)
@require_POST
def label_capture(request: HttpRequest, pk: int) -> HttpResponse:
    capture = get_object_or_404(captures(), recording=pk)
    try:
        label = forms.CharField(required=False).clean(request.POST.get("label"))
        label_observations(user_of(request), [capture], label)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, f"Labelled “{label}”." if label else "The label is removed.")
    return redirect("capture-detail", pk)
