"""Confirming limits against the manual."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import prefetch_related_objects

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.bound_edits import bounds_of_aircraft
from healthapp.fleet.bounds import bounds_of, bounds_of_type
from healthapp.fleet.confirming import borrowed_bounds, confirm_for
from healthapp.fleet.models import Aircraft, Bound, Component, ComponentType
from healthapp.health.status import refresh_at_once
from healthapp.pages.fleet_setup.zones import described
from healthapp.pages.shared.views import FormPage


class ConfirmationForm(forms.Form):
    manual_revision = forms.CharField(
        label="Manual and revision",
        max_length=200,
        help_text="As on its title page: document number, revision and date.",
    )


@requires(Right.MANAGE_FLEET)
class ConfirmLimits(FormPage):
    form_class, template_name = ConfirmationForm, "fleet_setup/confirm.html"
    title, submit = "Confirm the limits of {object}", "Confirm the ticked limits"
    done = "The limits are confirmed."

    @cached_property
    def components(self) -> list[Component]:
        if isinstance(self.object, Aircraft):
            return list(self.object.components.select_related("component_type").order_by("pk"))
        return [self.object] if isinstance(self.object, Component) else []

    @cached_property
    def bounds(self) -> list[Bound]:
        if isinstance(self.object, Aircraft):
            return bounds_of_aircraft(self.object)
        if isinstance(self.object, Component):
            return bounds_of(self.object)
        return bounds_of_type(self.object)

    def ticked(self) -> set[str]:
        if self.request.method == "POST":
            return set(self.request.POST.getlist("bounds"))
        return {str(bound.pk) for bound in self.bounds if not bound.confirmed_at}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        prefetch_related_objects(self.bounds, "allocation__component_type")
        borrowed = borrowed_bounds(self.components)
        rows = [
            replace(row, borrower=next(iter(borrowed.get(row.bound, [])), None))
            for row in described(self.bounds, self.user.preferred_units)
        ]
        return super().get_context_data(
            bounds=rows, ticked=self.ticked(), borrowed=borrowed, **context
        )

    def save(self, form: ConfirmationForm) -> None:
        ticked = self.ticked()
        chosen = [bound for bound in self.bounds if str(bound.pk) in ticked]
        if len(chosen) < len(ticked):
            raise ValidationError("A limit has changed since you opened this page. Check it again.")
        if not chosen:
            raise ValidationError("Tick the limits that you have checked.")
        confirm_for(self.user, self.components, chosen, form.cleaned_data["manual_revision"])
        refresh_at_once(self.components)


class ConfirmAircraft(ConfirmLimits):
    queryset = Aircraft.objects.all()


class ConfirmComponent(ConfirmLimits):
    queryset = Component.objects.all()


class ConfirmType(ConfirmLimits):
    queryset = ComponentType.objects.all()
