"""Confirming limits against the manual."""

from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import prefetch_related_objects

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.bound_edits import bounds_of_aircraft
from healthapp.fleet.bounds import bounds_of, bounds_of_type, confirm_bounds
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
    intro = (
        "Compare each with the manual. Untick any that you have not checked, and change any that "
        "differs. A type's bound is confirmed for every component of that type."
    )
    done = "The limits are confirmed."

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
        rows = described(self.bounds, self.user.preferred_units)
        return super().get_context_data(bounds=rows, ticked=self.ticked(), **context)

    def save(self, form: ConfirmationForm) -> None:
        ticked = self.ticked()
        chosen = [bound for bound in self.bounds if str(bound.pk) in ticked]
        if len(chosen) < len(ticked):
            raise ValidationError("A limit has changed since you opened this page. Check it again.")
        if not chosen:
            raise ValidationError("Tick the limits that you have checked.")
        confirm_bounds(self.user, chosen, form.cleaned_data["manual_revision"])
        if isinstance(self.object, Aircraft):
            refresh_at_once(self.object.components.order_by("pk"))
        elif isinstance(self.object, Component):
            refresh_at_once([self.object])


class ConfirmAircraft(ConfirmLimits):
    queryset = Aircraft.objects.all()


class ConfirmComponent(ConfirmLimits):
    queryset = Component.objects.all()


class ConfirmType(ConfirmLimits):
    queryset = ComponentType.objects.all()
