from functools import cached_property
from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from diagnostics import units
from diagnostics.flight.conditions import STATES
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet import bound_edits
from healthapp.fleet.bounds import bounds_of, draft_bound, retire_bound
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.conditions import written_condition
from healthapp.fleet.models import Allocation, Bound, Component
from healthapp.pages.fleet_setup.bound_form import BoundForm
from healthapp.pages.fleet_setup.component_types import allocations_in_force
from healthapp.pages.fleet_setup.zones import described, strip
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.views import ConfirmPage, FormPage, Page, errors_on

_BOUNDS = Bound.objects.select_related("allocation__parameter", "allocation__component_type")


def _listed_at(bound: Bound, component: Component | None) -> str:
    if component:
        return reverse("component-limits", args=[component.pk])
    return url_of(bound.allocation.component_type)


@requires(Right.MANAGE_FLEET)
class EditBound(FormPage):
    """With a component in the address, the bound is for that component alone."""

    queryset: QuerySet[Any] = _BOUNDS
    form_class, template_name = BoundForm, "fleet_setup/bound_form.html"
    submit, done = "Save and assess again", "Saved. Past flights are being assessed again."

    @cached_property
    def bound(self) -> Bound:
        return cast(Bound, self.object)

    @cached_property
    def component(self) -> Component | None:
        if "component_id" not in self.kwargs:
            return self.bound.component
        alike = self.bound.allocation.component_type.components
        return get_object_or_404(alike, pk=self.kwargs["component_id"])

    def get_title(self) -> str:
        return self.bound.name or f"A new bound on {self.bound.allocation.parameter}"

    def back_url(self) -> str:
        return _listed_at(self.bound, self.component)

    def get_form_kwargs(self) -> dict[str, Any]:
        own = {"bound": self.bound, "preferred": self.user.preferred_units}
        return super().get_form_kwargs() | own

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        readings = parameters_of(self.bound.allocation.component_type_id)
        return super().get_context_data(
            allocation=self.bound.allocation,
            component=self.component,
            states=STATES,
            readings={
                each.name: units.symbol(units.shown_unit(each.unit, self.user.preferred_units))
                for each in readings
            },
            **context,
        )

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        if "HX-Request" in request.headers:
            return self.preview(with_flights=request.headers.get("HX-Target") == "flights")
        return super().post(request, *arguments, **options)

    def preview(self, with_flights: bool) -> HttpResponse:
        """The zones are drawn at once. The flights take longer, so they are asked for apart."""
        form = self.get_form()
        context: dict[str, Any] = {"form": form}
        if form.is_valid():
            with errors_on(form):
                name, terms = form.cleaned_data["name"], form.terms()
                draft = draft_bound(self.bound.allocation, name, self.component, **terms)
                context |= {"draft": draft, "strip": strip(draft, self.user.preferred_units)}
        if not with_flights:
            return render(self.request, "fleet_setup/draft_zones.html", context)
        if "draft" in context:
            from healthapp.health.what_if import preview_bound  # slow to import

            context["preview"] = preview_bound(context["draft"])
        return render(self.request, "fleet_setup/draft_flights.html", context)

    def save(self, form: BoundForm) -> None:
        bound_edits.revise_bound(self.user, self.bound, self.component, **form.terms())


class AddBound(EditBound):
    queryset = Allocation.objects.select_related("parameter", "component_type")

    @cached_property
    def bound(self) -> Bound:
        # Every engine has no oil pressure before it starts, and after it stops.
        is_oil = self.object.parameter.name == "oil_pressure"
        return Bound(allocation=self.object, condition="settled" if is_oil else "")

    def save(self, form: BoundForm) -> None:
        name = form.cleaned_data["name"]
        bound_edits.add_bound(self.user, self.object, name, self.component, **form.terms())


@requires(Right.VIEW)
class BoundDetail(Page):
    queryset = _BOUNDS
    title, template_name = "{object}", "fleet_setup/bound.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        preferred, parameter = self.user.preferred_units, self.object.allocation.parameter
        found = bound_edits.versions_of(self.object).select_related("created_by")
        versions = described(found, preferred)
        return super().get_context_data(
            versions=versions,
            latest=versions[0].bound,
            applies=self.object.current
            and not (self.object.allocation.retired or parameter.retired),
            strip=strip(self.object, preferred),
            condition=written_condition(self.object.condition, preferred),
            step_unit=units.difference_unit(parameter.unit),
            **context,
        )


@requires(Right.MANAGE_FLEET)
class RetireBound(ConfirmPage):
    queryset = _BOUNDS
    title, submit, danger = "Retire {object.name}?", "Retire", True
    done = "{object.name} is retired."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        intro = "Flights will no longer be judged by it. Its open alarms stay open until closed."
        if self.object.component:
            intro += f" {self.object.component} goes back to its type's bound, if there is one."
        return super().get_context_data(intro=intro, **context)

    def back_url(self) -> str:
        return _listed_at(self.object, self.object.component)

    def save(self, form: forms.Form) -> None:
        retire_bound(self.user, self.object)


@requires(Right.VIEW)
class ComponentLimits(Page):
    queryset = Component.objects.select_related("component_type", "aircraft")
    title, template_name = "Limits of {object}", "fleet_setup/component_limits.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        bounds = described(bounds_of(self.object), self.user.preferred_units)
        allocations = allocations_in_force(self.object.component_type)
        return super().get_context_data(bounds=bounds, allocations=allocations, **context)
