from typing import Any, cast

from django import forms
from django.db.models import Q, QuerySet

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet import installations
from healthapp.fleet.models import Aircraft, Component, Installation
from healthapp.maintenance import removals
from healthapp.pages.fleet_setup.fields import Suggesting
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.views import FormPage

_MOST_CARRIERS = 200
_RELOAD_CARRIERS = {
    "hx-get": "",
    "hx-select": "#id_parent",
    "hx-target": "#id_parent",
    "hx-swap": "outerHTML",
}


def _position_field() -> forms.SlugField:
    return forms.SlugField(
        max_length=40,
        widget=Suggesting(["engine1", "engine2", "electrical", "airframe", "landing_gear"]),
        help_text="It decides which of a log's columns the part is judged by: engine2 gets the "
        "second engine's. Any other word gets the aircraft's own, such as airspeed.",
        error_messages={"invalid": "Use one word, such as engine1 or left_magneto."},
    )


class CarrierField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Component) -> str:
        return f"{obj} ({obj.serial_number})" if obj.serial_number else str(obj)


class PlaceForm(forms.Form):
    aircraft = forms.ModelChoiceField(
        Aircraft.objects.filter(retired=False),
        required=False,
        empty_label="None",
        widget=forms.Select(_RELOAD_CARRIERS),
    )
    parent = CarrierField(
        Component.objects.none(),
        label="As part of",
        required=False,
        empty_label="No other component",
        help_text="It then moves with that component, and reads the same columns.",
    )
    position = _position_field()
    at = forms.DateTimeField(
        label="Installed (UTC)",
        required=False,
        help_text="Blank means now or, for a first installation, that it has always been there.",
    )

    place_required = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["position"].required = self.place_required
        chosen = str(self["aircraft"].value() or "")
        host = Q(aircraft=int(chosen[:18])) if chosen.isdecimal() else Q(aircraft=None)
        carriers = Component.objects.filter(host, retired=False).order_by("-id")
        offered = list(carriers.values_list("pk", flat=True)[:_MOST_CARRIERS])
        cast(CarrierField, self.fields["parent"]).queryset = carriers.filter(pk__in=offered)

    def clean(self) -> None:
        given = self.cleaned_data
        has_host = given.get("aircraft") or given.get("parent")
        if has_host and given.get("position") == "":
            self.add_error("position", "Name the position.")
        if not has_host and (given.get("position") or given.get("at")):
            self.add_error("aircraft", "Choose the aircraft, or the component that it is part of.")

    def place(self) -> dict[str, Any]:
        """The arguments of `install`. Empty for a part on the shelf."""
        place = {name: self.cleaned_data[name] for name in PlaceForm.base_fields}
        if place["parent"]:
            place["aircraft"] = None
        return place if place["position"] else {}


class ReasonForm(forms.Form):
    removal = forms.ChoiceField(
        label="Kind of removal",
        choices=[("", "Not stated"), *Installation.Removal.choices],
        required=False,
        help_text="Unscheduled removals count against the type's reliability.",
    )
    failure_confirmed = forms.NullBooleanField(label="Was a failure confirmed?")


class RemovalForm(ReasonForm):
    at = forms.DateTimeField(label="Removed (UTC)", required=False, help_text="Blank means now.")

    field_order = ["at"]


class InstallationForm(ReasonForm):
    position = _position_field()
    installed_at = forms.DateTimeField(
        label="Installed (UTC)", required=False, help_text="Blank if it has always been there."
    )
    removed_at = forms.DateTimeField(
        label="Removed (UTC)", required=False, help_text="Blank if it is still there."
    )

    field_order = ["position", "installed_at", "removed_at"]


@requires(Right.MANAGE_FLEET)
class PlacePage(FormPage):
    queryset: QuerySet[Any] = Component.objects.all()
    template_name = "fleet_setup/installation_form.html"

    def component(self) -> Component:
        return cast(Component, self.object)

    def back_url(self) -> str:
        return url_of(self.component()) or "/"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        history = self.component().installations.select_related("aircraft", "parent").reverse()
        return super().get_context_data(component=self.component(), history=history, **context)


class Install(PlacePage):
    form_class = PlaceForm
    submit, done = "Install", "{object} is installed. Its history and alerts go with it."

    def get_title(self) -> str:
        return f"{'Move' if self.object.position else 'Install'} {self.object}"

    def get_initial(self) -> dict[str, Any]:
        return {"position": self.object.position, **super().get_initial()}

    def save(self, form: PlaceForm) -> None:
        installations.move(self.user, self.object, **form.place())


class Remove(PlacePage):
    form_class = RemovalForm
    title, submit, done = "Remove {object}", "Remove", "{object} is removed."
    intro = "Flights after this time will not count for it."

    def save(self, form: RemovalForm) -> None:
        removals.remove(self.user, self.object, **form.cleaned_data)


class EditInstallation(PlacePage):
    queryset, form_class = Installation.objects.all(), InstallationForm
    title = "Correct the installation of {object}"
    intro = "The aircraft's flights are then assessed again, each for the part that was there."

    def component(self) -> Component:
        return cast(Component, self.object.component)

    def get_initial(self) -> dict[str, Any]:
        initial = {name: getattr(self.object, name) for name in InstallationForm.base_fields}
        for name in ("installed_at", "removed_at"):  # the picker shows minutes
            initial[name] = initial[name] and initial[name].replace(second=0, microsecond=0)
        return initial

    def save(self, form: InstallationForm) -> None:
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        removals.correct_installation(self.user, self.object, **changes)
