from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet import template_files
from healthapp.fleet.models import Aircraft, ComponentType
from healthapp.fleet.template_setup import import_template, set_up_types
from healthapp.fleet.templates import all_templates, shipped_templates
from healthapp.pages.shared.views import ConfirmPage, FormPage, Page


class ImportForm(forms.Form):
    file = forms.FileField(label="TOML file", widget=forms.FileInput({"accept": ".toml,.txt"}))


@requires(Right.VIEW)
class TemplateList(Page):
    title, template_name = "Templates", "fleet_setup/templates.html"
    intro = "A template sets up the types, parameters and bounds of an airframe or a kind of part."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        types = {each.name: each for each in ComponentType.objects.all()}
        templates = [
            {
                "blueprint": blueprint,
                "imported": name not in shipped_templates(),
                "types": [(part.name, types.get(part.name)) for part in blueprint.types],
                "set_up": all(part.name in types for part in blueprint.types),
            }
            for name, blueprint in all_templates().items()
        ]
        return super().get_context_data(templates=templates, **context)


@requires(Right.MANAGE_FLEET)
class ImportTemplate(FormPage):
    form_class, back = ImportForm, "template-list"
    title, submit, done = "Import a template", "Import", "The template {result} is ready to use."
    intro = (
        "The easy way to write one is to export the nearest, and give it and its types new names."
    )

    def save(self, form: ImportForm) -> Any:
        return import_template(self.user, template_files.text_of(form.cleaned_data["file"]))


@requires(Right.MANAGE_FLEET)
class SetUpTemplate(ConfirmPage):
    title, submit, back = "Set up this template's types?", "Set them up", "type-list"
    done = "Its types are set up. You can now add components of them."

    def save(self, form: forms.Form) -> None:
        set_up_types(self.user, template_files.template_or_404(self.kwargs["name"]))


@requires(Right.VIEW)
def export_template(request: HttpRequest, name: str) -> HttpResponse:
    return template_files.download_template(name)


@requires(Right.VIEW)
def export_aircraft(request: HttpRequest, pk: int) -> HttpResponse:
    return template_files.download_aircraft(get_object_or_404(Aircraft, pk=pk))
