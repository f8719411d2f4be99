from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import django_tables2 as tables
from django import forms
from django.utils.html import format_html

from diagnostics import bounds, units
from diagnostics.catalogue import known_parameters
from diagnostics.flight.derived import DERIVATIONS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Parameter
from healthapp.fleet.parameters import add_parameter, change_parameter
from healthapp.pages.fleet_setup.fields import Suggesting, WordsField
from healthapp.pages.shared.display import NOTHING, tag
from healthapp.pages.shared.links import allowed_url
from healthapp.pages.shared.views import FormPage, ListPage


def every_parameter() -> list[Parameter]:
    """This installation's and, unsaved, those of the catalogue that it has not used yet."""
    found = {name: Parameter(**asdict(each)) for name, each in known_parameters().items()}
    found |= {each.name: each for each in Parameter.objects.all()}
    return sorted(found.values(), key=lambda each: each.label.casefold())


def unit_or_values(parameter: bounds.Parameter, preferred: Mapping[str, str]) -> str:
    unit = units.symbol(units.shown_unit(parameter.unit, preferred))
    return ", ".join(parameter.categories) or unit or NOTHING


class ParameterTable(tables.Table):
    label = tables.Column("Parameter")
    name = tables.Column("Name in files and conditions", attrs={"td": {"class": "font-monospace"}})
    unit = tables.Column("Stored unit, or values", empty_values=())
    derivation = tables.Column("Derived as")

    def render_label(self, record: Parameter) -> str:
        url = allowed_url(self.request, "parameter-edit", record.pk)
        label = format_html('<a href="{}">{}</a>', url, record) if url else record
        return format_html("{} {}", label, tag("Retired") if record.retired else "")

    def render_unit(self, record: Parameter) -> str:
        return unit_or_values(record.plain(), {})

    def render_derivation(self, record: Parameter) -> str:
        return f"{DERIVATIONS[record.derivation].label}: {', '.join(record.sources)}"


class NewParameterForm(forms.Form):
    name = forms.CharField(
        max_length=60, help_text="Such as brake_temperature. A column of this name is read as it."
    )
    label = forms.CharField(max_length=100, required=False, help_text="As pages show it.")
    unit = forms.CharField(
        max_length=60,
        required=False,
        widget=Suggesting(dict.fromkeys(map(units.symbol, units.units_like("")))),
        help_text="Blank for a plain number. It cannot be changed later.",
    )
    categories = WordsField(
        label="Values", max_length=2000, required=False, help_text="With commas: dry, damp, leaking"
    )
    derivation = forms.ChoiceField(
        label="Worked out as",
        choices=[("", "Not derived"), *((key, each.label) for key, each in DERIVATIONS.items())],
        required=False,
    )
    sources = WordsField(
        label="From",
        max_length=500,
        required=False,
        help_text="Parameters' names, with commas. cht stands for every cylinder's.",
    )

    def clean(self) -> None:
        if self.cleaned_data.get("sources") and not self.cleaned_data.get("derivation"):
            self.add_error("derivation", "Choose how it is worked out from those.")


class ParameterForm(forms.Form):
    label = forms.CharField(max_length=100)
    categories = WordsField(label="More values", max_length=2000, required=False)
    retired = forms.BooleanField(
        required=False, help_text="No type is judged by a retired parameter. Its values are kept."
    )


@requires(Right.VIEW)
class ParameterList(ListPage):
    queryset, table_class = Parameter.objects.order_by("retired", "label"), ParameterTable
    title = "Parameters"
    intro = "What recorders usually write is known already, and is listed once a type uses it."
    buttons = [("Add a parameter", "parameter-create")]
    empty = "None is in use yet. Add an aircraft from a template, or allocate some to a type."


@requires(Right.MANAGE_FLEET)
class AddParameter(FormPage):
    form_class, template_name = NewParameterForm, "fleet_setup/new_parameter.html"
    title, submit, back = "Add a parameter", "Add the parameter", "parameter-list"
    done = "{result} is added. Allocate it on the page of each type that it applies to."

    def save(self, form: NewParameterForm) -> Parameter:
        return add_parameter(self.user, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class EditParameter(FormPage):
    queryset, form_class = Parameter.objects.all(), ParameterForm
    title, back = "Edit {object}", "parameter-list"
    intro = "Its name, unit and values stay, because stored readings depend on them."

    def get_initial(self) -> dict[str, Any]:
        return {"label": self.object.label, "retired": self.object.retired}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["categories"].help_text = f"Beside {', '.join(self.object.categories)}."
        if not self.object.categories:
            del form.fields["categories"]
        return form

    def save(self, form: ParameterForm) -> None:
        change_parameter(self.user, self.object, **form.cleaned_data)
