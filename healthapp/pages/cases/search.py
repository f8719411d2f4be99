"""Searching cases and logbooks by words."""

from typing import Any

from django import forms
from django.core.paginator import Paginator

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.cases import search
from healthapp.cases.models import IndexedWord
from healthapp.pages.shared.views import Page

_HITS_ON_A_PAGE = 25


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
