"""Showing, downloading and removing a case's photographs."""

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import photographs
from healthapp.cases.models import Photograph
from healthapp.pages.cases.cases import PHOTOGRAPHS
from healthapp.pages.shared.views import ConfirmPage, user_of


@requires(Right.VIEW)
@require_safe
def shown(request: HttpRequest, pk: int) -> HttpResponseBase:
    return photographs.shown(get_object_or_404(PHOTOGRAPHS, pk=pk), "small" in request.GET)


@requires(Right.DOWNLOAD_ORIGINALS)
@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return photographs.original(user_of(request), get_object_or_404(Photograph, pk=pk))


@requires(Right.ENTER_CASES)
class PhotographRemove(ConfirmPage):
    queryset, title, submit, done = PHOTOGRAPHS, "Remove {object}?", "Remove", "Removed."

    def back_url(self) -> str:
        return reverse("case-detail", args=[self.object.case_id])

    def save(self, form: forms.Form) -> None:
        photographs.remove(self.user, self.object)
