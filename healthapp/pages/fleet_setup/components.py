from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet import installations
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.models import Component
from healthapp.fleet.type_choices import chosen_type, type_choices
from healthapp.pages.fleet_setup.installations import PlaceForm
from healthapp.pages.shared.views import ConfirmPage, FormPage

_RETIRED = "A retired component, such as a scrapped one, cannot be installed. Its history is kept."


class NewComponentForm(PlaceForm):
    component_type = forms.ChoiceField(
        choices=lambda: {"": "Choose…", **type_choices(parts_only=True)}, label="Type"
    )
    name = forms.CharField(max_length=100, help_text="As mechanics call it: Left main gear.")
    serial_number = forms.CharField(max_length=60, required=False)

    place_required = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["at"].help_text = "Leave blank if it has always been there."


class ComponentForm(forms.ModelForm):
    class Meta:
        model = Component
        fields = ["name", "serial_number", "retired"]
        help_texts = {"retired": _RETIRED}


@requires(Right.MANAGE_FLEET)
class AddComponent(FormPage):
    form_class, template_name = NewComponentForm, "fleet_setup/new_component.html"
    title, submit, done = "Add a component", "Add the component", "{result} is added."

    @transaction.atomic
    def save(self, form: NewComponentForm) -> Component:
        given = form.cleaned_data
        component_type = chosen_type(self.user, given["component_type"])
        if component_type is None:
            raise ValidationError({"component_type": "This type is no longer in use."})
        component = add_component(
            self.user, component_type, given["name"], serial_number=given["serial_number"]
        )
        if place := form.place():
            installations.install(self.user, component, **place)
        return component


@requires(Right.MANAGE_FLEET)
class EditComponent(FormPage):
    queryset, form_class = Component.objects.all(), ComponentForm
    title = "Edit {object}"

    def save(self, form: ComponentForm) -> None:
        change_component(self.user, self.object, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class RetireComponent(ConfirmPage):
    queryset = Component.objects.all()
    title, submit, danger = "Retire {object}?", "Retire", True
    intro, done = f"{_RETIRED} Editing it can bring it back.", "{object} is retired."

    def save(self, form: forms.Form) -> None:
        change_component(self.user, self.object, retired=True)
