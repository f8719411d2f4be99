"""The page on which an expert writes the rules. After a refusal, all that was typed is back."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from healthapp import spreadsheets
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.learning import versions
from healthapp.learning.kinds.belief_rules import drafting, spreadsheet
from healthapp.learning.kinds.belief_rules.grid import Grid
from healthapp.learning.kinds.belief_rules.rule_base import RuleBase
from healthapp.learning.models import Model
from healthapp.pages.learning.kinds.belief_rules.form import (
    RulesForm,
    packed,
    posted_grid,
    rules_a_page,
)
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.views import Page

_PROBLEMS_LISTED = 10


@requires(Right.TRAIN)
class WriteRules(Page):
    queryset = Model.objects.filter(kind="belief_rules", retired=False)
    title, template_name = "Write the rules", "learning/kinds/belief_rules_write.html"
    grid: Grid | None = None

    def starting_point(self) -> RuleBase | None:
        asked = self.request.GET.get("version", "")
        return drafting.current(self.object, int(asked) if asked.isdecimal() else None)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        model, base = self.object, self.starting_point()
        self.inputs = base.inputs if base else drafting.columns_of(model)
        note = ""
        try:
            base = base or drafting.drafted(model, {})
        except ValidationError:
            note = "Give two or more referential values for each parameter, then lay out the rules."
            values = drafting.proposed_values(model, self.inputs)
            return self.show(self.form(values, drafting.proposed_utilities(model), []), note=note)
        self.grid, rules = Grid.of(base), base.expert
        if not model.versions.exists():
            note = _about_proposal(base)
        form = self.form(
            self.grid.values, rules.utilities.tolist(), rules.attribute_weights.tolist()
        )
        return self.show(form, note=note)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        model, base = self.object, self.starting_point()
        self.inputs = base.inputs if base else drafting.columns_of(model)
        self.grid = posted_grid(request.POST, len(self.inputs), len(model.grades))
        values = self.grid.values if self.grid else [[] for _ in self.inputs]
        form = self.form(values, [], [], request.POST, request.FILES)
        if "load" in request.POST:
            return self.load(form)
        try:
            if form.is_valid():
                return self.act(form)
        except ValidationError as error:
            form.add_refusal(error)
        return self.show(form)

    def act(self, form: RulesForm) -> HttpResponseBase:
        asked, frame = self.request.POST, form.frame()
        draft = drafting.drafted(self.object, frame)
        proposed = Grid.of(draft)
        if self.grid is None or "propose" in asked:
            self.grid = proposed
            return self.show(form, note=_about_proposal(draft))
        if self.grid.sizes != proposed.sizes or self.categories_moved(proposed):
            self.grid = self.grid.onto(proposed)
            note = "The rules were laid out again. Yours are kept, and the new ones are proposals."
            return self.show(form, note=note)
        self.grid = replace(self.grid, values=proposed.values)
        if "download" in asked:
            sheet = spreadsheet.sheet_of(self.grid, self.inputs, self.object.grades)
            return spreadsheets.download(f"rules-{self.object.pk}", "xlsx", sheet)
        if "save" not in asked or self.grid.problems():
            return self.show(form)
        version = versions.edit(self.user, self.object, frame | self.grid.changes())
        messages.success(self.request, f"Saved as version {version.number}.")
        return redirect(url_of(version))

    def categories_moved(self, proposed: Grid) -> bool:
        """A number that is changed keeps its rules, but a category takes its rules along."""
        assert self.grid
        axes = zip(self.inputs, self.grid.values, proposed.values, strict=True)
        return any(each.categories and old != new for each, old, new in axes)

    def load(self, form: RulesForm) -> HttpResponseBase:
        form.is_valid()
        try:
            if not (file := form.cleaned_data.get("file")):
                raise ValidationError({"file": "Choose a spreadsheet to load."})
            self.grid = spreadsheet.grid_from(file, file.name, self.inputs, self.object.grades)
        except ValidationError as error:
            form.add_refusal(error)
            return self.show(form)
        typed = self.request.POST.dict()
        for place, axis in enumerate(self.grid.values):
            typed[f"values{place}"] = form.fields[f"values{place}"].prepare_value(axis)
        note = f"Loaded {len(self.grid.cells):,} rules. They are not saved yet."
        return self.show(self.form(self.grid.values, [], [], typed), note=note)

    def form(
        self, values: list[list[Any]], utilities: list[float], weights: list[float], *bound: Any
    ) -> RulesForm:
        initial = {f"utility{place}": utility for place, utility in enumerate(utilities)}
        initial |= {f"weight{place}": weight for place, weight in enumerate(weights)}
        return RulesForm(
            *bound,
            inputs=self.inputs,
            grades=self.object.grades,
            values=values,
            preferred=self.user.preferred_units,
            initial=initial,
        )

    def show(self, form: RulesForm, note: str = "") -> HttpResponseBase:
        context = {"form": form, "note": note, "inputs": self.inputs, "grid": packed(self.grid)}
        return self.render_to_response(self.get_context_data(**context, **self.cells()))

    def cells(self) -> dict[str, Any]:
        """The page of the grid that was asked for, or else the one with the first mistake."""
        if self.grid is None:
            return {}
        asked, grades = self.request.POST, self.object.grades
        problems, size = self.grid.problems(), rules_a_page(grades)
        first_wrong = problems and problems[0].rule // size + 1
        page = Paginator(range(len(self.grid.cells)), size).get_page(
            asked.get("go") or first_wrong or asked.get("page")
        )
        wrong = {(each.rule, each.column): each.text for each in problems}
        premises = self.grid.premises()
        rows = [
            {
                "rule": rule,
                "premise": [
                    (v, each.unit) for v, each in zip(premises[rule], self.inputs, strict=True)
                ],
                "cells": [
                    (
                        name,
                        text,
                        (rule, column) in wrong or ((rule, None) in wrong and column < len(grades)),
                    )
                    for column, (name, text) in enumerate(
                        zip([*grades, "weight"], self.grid.cells[rule], strict=True)
                    )
                ],
                "problems": [
                    wrong[rule, c] for c in (None, *range(len(grades) + 1)) if (rule, c) in wrong
                ],
            }
            for rule in page
        ]
        listed = [spreadsheet.in_words(each, grades) for each in problems[:_PROBLEMS_LISTED]]
        return {"page": page, "rows": rows, "problems": listed, "more": len(problems) - len(listed)}


def _about_proposal(base: RuleBase) -> str:
    if base.expert.beliefs.any():
        return "These rules are proposed from the limits already set. Check each before you save."
    return (
        "These parameters have no limits to start from. Fill in the rules, or load a spreadsheet."
    )
