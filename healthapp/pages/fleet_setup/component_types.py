from typing import Any

import django_tables2 as tables
from django import forms
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.html import format_html

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet import component_types
from healthapp.fleet.bounds import bounds_of_type, in_force
from healthapp.fleet.models import Allocation, Bound, Component, ComponentType
from healthapp.fleet.parameters import find_parameter
from healthapp.pages.fleet_setup.parameters import every_parameter, unit_or_values
from healthapp.pages.fleet_setup.zones import described
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.links import link_to, url_of
from healthapp.pages.shared.tables import NUMBER
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page

_MOST_OVERRIDES = 100


class TypeTable(tables.Table):
    name = tables.Column()
    code = tables.Column()
    in_service = tables.Column("Components", attrs=NUMBER)
    bound_count = tables.Column("Bounds", attrs=NUMBER)
    unconfirmed = tables.Column("Checked against a manual")

    def render_name(self, record: ComponentType) -> str:
        return format_html("{} {}", link_to(record), tag("Obsolete") if record.obsolete else "")

    def render_unconfirmed(self, value: int, record: Any) -> str:
        if value:
            return tag(f"{value} unconfirmed", "warning")
        return tag("Confirmed", "good") if record.bound_count else "—"


class TypeForm(forms.ModelForm):
    class Meta:
        model = ComponentType
        fields = ["name", "code", "stale_days", "break_in_hours"]
        labels = {"stale_days": "Days until stale", "break_in_hours": "Break-in hours"}


class EditTypeForm(TypeForm):
    class Meta(TypeForm.Meta):
        fields = [*TypeForm.Meta.fields, "obsolete"]
        help_texts = {"obsolete": "It takes no new components. Those it has are still judged."}


class AllocationForm(forms.Form):
    parameters = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)


def allocations_in_force(component_type: ComponentType) -> QuerySet[Allocation]:
    allocations = component_type.allocations.select_related("parameter")
    return allocations.filter(retired=False, parameter__retired=False)


def _count(rows: QuerySet[Any], type_field: str) -> Coalesce:
    own = rows.filter(**{type_field: OuterRef("pk")}).order_by().values(type_field)
    return Coalesce(Subquery(own.annotate(count=Count("pk")).values("count")), 0)


@requires(Right.VIEW)
class TypeList(ListPage):
    table_class = TypeTable
    title = "Types and limits"
    intro = "Each kind of part, with the parameters and bounds that its components are judged by."
    buttons = [("Add a type", "type-create"), ("Start from a template", "template-list")]
    empty = "There are no types yet. Adding an aircraft from a template sets up its types."

    def get_queryset(self) -> QuerySet[ComponentType]:
        bounds, of_type = in_force().filter(component=None), "allocation__component_type"
        return ComponentType.objects.annotate(
            in_service=_count(Component.objects.filter(retired=False), "component_type"),
            bound_count=_count(bounds, of_type),
            unconfirmed=_count(bounds.filter(confirmed_at=None), of_type),
        ).order_by("obsolete", "name")


@requires(Right.VIEW)
class TypeDetail(Page):
    queryset = ComponentType.objects.all()
    title, template_name = "{object}", "fleet_setup/type.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        preferred, bounds = self.user.preferred_units, bounds_of_type(self.object)
        own = Bound.objects.filter(allocation__component_type=self.object)
        overrides = in_force().filter(pk__in=own.exclude(component=None))
        retired = own.filter(component=None).exclude(name__in=[bound.name for bound in bounds])
        return super().get_context_data(
            bounds=described(bounds, preferred),
            unconfirmed=sum(not bound.confirmed_at for bound in bounds),
            overrides=described(overrides[:_MOST_OVERRIDES], preferred),
            retired={bound.name: bound for bound in retired}.values(),
            allocations=[
                (each, unit_or_values(each.parameter.plain(), preferred))
                for each in allocations_in_force(self.object)
            ],
            **context,
        )


@requires(Right.MANAGE_FLEET)
class AddType(FormPage):
    form_class, back = TypeForm, "type-list"
    title, submit = "Add a component type", "Add the type"
    done = "{result} is added. Allocate its parameters next, then set their bounds."

    def save(self, form: TypeForm) -> ComponentType:
        return component_types.add_type(self.user, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class EditType(FormPage):
    queryset, form_class = ComponentType.objects.all(), EditTypeForm
    title = "Edit {object}"

    def save(self, form: EditTypeForm) -> None:
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        component_types.change_type(self.user, self.object, **changes)


@requires(Right.MANAGE_FLEET)
class Allocate(FormPage):
    queryset, form_class = ComponentType.objects.all(), AllocationForm
    title, template_name = "Allocate parameters to {object}", "fleet_setup/allocate.html"
    intro = (
        "Allocated parameters are kept for each flight, watched for trends, and can have bounds."
    )
    submit, done = "Allocate", "The parameters are allocated."

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        taken = {each.name for each in component_types.parameters_of(self.object.pk)}
        free = [each for each in every_parameter() if not each.retired and each.name not in taken]
        form.fields["parameters"].choices = [(each.name, each.label) for each in free]
        return form

    @transaction.atomic
    def save(self, form: AllocationForm) -> None:
        for name in form.cleaned_data["parameters"]:
            component_types.allocate(self.user, self.object, find_parameter(self.user, name))


@requires(Right.MANAGE_FLEET)
class RetireAllocation(ConfirmPage):
    queryset = Allocation.objects.all()
    title, submit, danger = "Stop judging {object}?", "Stop judging it", True
    intro = "Its bounds stop applying, red lines too, until the parameter is allocated again."
    done = "{object} is no longer judged."

    def back_url(self) -> str:
        return url_of(self.object.component_type)

    def save(self, form: forms.Form) -> None:
        component_types.retire_allocation(self.user, self.object)
