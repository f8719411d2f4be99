from django import forms

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.aircraft import add_aircraft, change_aircraft
from healthapp.fleet.models import Aircraft
from healthapp.fleet.templates import all_templates
from healthapp.health.status import refresh_at_once
from healthapp.pages.shared.views import ConfirmPage, FormPage

_RETIRED = "A retired aircraft leaves the fleet's lists. Its flights and history are kept."


def _template_choices() -> list[tuple[str, str]]:
    titles = [(name, each.title) for name, each in all_templates().items() if each.aircraft]
    return [("", "Choose…"), *titles, ("-", "No template: I will add its components")]


class NewAircraftForm(forms.Form):
    registration = forms.CharField(max_length=20, widget=forms.TextInput({"autofocus": True}))
    template = forms.ChoiceField(
        choices=_template_choices,
        help_text="It installs the usual components, with limits for you to confirm against the "
        "aircraft's manual.",
    )

    def clean_template(self) -> str:
        name: str = self.cleaned_data["template"]
        return "" if name == "-" else name


class AircraftForm(forms.ModelForm):
    class Meta:
        model = Aircraft
        fields = ["registration", "retired"]
        help_texts = {"retired": _RETIRED}


@requires(Right.MANAGE_FLEET)
class AddAircraft(FormPage):
    form_class = NewAircraftForm
    title, submit = "Add an aircraft", "Add the aircraft"
    done = "{result} is in the fleet. Upload its logs next."

    def save(self, form: NewAircraftForm) -> Aircraft:
        aircraft = add_aircraft(self.user, **form.cleaned_data)
        refresh_at_once(aircraft.components.order_by("pk"))
        return aircraft


@requires(Right.MANAGE_FLEET)
class EditAircraft(FormPage):
    queryset, form_class = Aircraft.objects.all(), AircraftForm
    title, template_name = "Edit {object}", "fleet_setup/aircraft_form.html"

    def save(self, form: AircraftForm) -> None:
        change_aircraft(self.user, self.object, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class RetireAircraft(ConfirmPage):
    queryset = Aircraft.objects.all()
    title, submit, danger = "Retire {object}?", "Retire", True
    intro, done = f"{_RETIRED} Editing it can bring it back.", "{object} is retired."

    def save(self, form: forms.Form) -> None:
        change_aircraft(self.user, self.object, retired=True)
