"""Finding past failures: by what is seen, and by words."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import identifying, search
from healthapp.cases.models import IndexedWord
from healthapp.fleet.models import ComponentType
from healthapp.pages.cases.ticks import FeatureForm
from healthapp.pages.shared.views import FormPage, Page, errors_on

_HITS_ON_A_PAGE = 25


class IdentifyForm(FeatureForm):
    component_type = forms.ModelChoiceField(
        ComponentType.objects.all(),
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

    def form_valid(self, form: IdentifyForm) -> HttpResponse:
        diagnosis = None
        with errors_on(form):
            diagnosis = identifying.identify(**form.cleaned_data)
        return self.render_to_response(self.get_context_data(form=form, diagnosis=diagnosis))


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words",
        required=False,
        max_length=search.LONGEST_QUERY,
        widget=forms.SearchInput({"placeholder": "cyl 3 intake gskt leaking"}),
    )
    source = forms.ChoiceField(
        label="In", required=False, choices=[("", "Cases and logbooks"), *search.SOURCES.items()]
    )


@requires(Right.VIEW)
class Search(Page):
    title, template_name = "Search history", "cases/search.html"
    intro = "Past problems and what was done. Abbreviations and misspellings are understood."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        form = SearchForm(self.request.GET)
        if form.is_valid() and form.cleaned_data["q"]:
            hits = search.search(form.cleaned_data["q"], form.cleaned_data["source"])
            page = Paginator(hits, _HITS_ON_A_PAGE).get_page(self.request.GET.get("page"))
            context |= {"hits": hits, "page": page, "searched": True}
        return super().get_context_data(form=form, indexed=IndexedWord.objects.exists(), **context)
