"""The due list, and the intervals behind it."""

from functools import cached_property
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Count, QuerySet
from django.shortcuts import get_object_or_404

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Component, ComponentType
from healthapp.maintenance import intervals
from healthapp.maintenance.due import store
from healthapp.maintenance.models import DueItem, Interval
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.ids import asked_id
from healthapp.pages.shared.links import link_to, url_of
from healthapp.pages.shared.tables import NAME, NOWRAP, NUMBER, LinkColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage

_TONES = {"now": "bad", "overdue": "bad", "soon": "warning", "unknown": "info", "later": "plain"}


class DueTable(tables.Table):
    state = tables.Column(attrs=NOWRAP)
    aircraft = LinkColumn(accessor="component__aircraft", verbose_name="Aircraft", attrs=NOWRAP)
    component = LinkColumn(attrs=NAME)
    work = tables.TemplateColumn(template_name="maintenance/due_work.html")
    due_on = tables.TemplateColumn(
        template_name="maintenance/due_date.html", verbose_name="Due", attrs=NOWRAP
    )
    left = tables.Column(attrs=NUMBER)
    record = tables.TemplateColumn(
        template_name="maintenance/due_button.html", verbose_name="", attrs=NOWRAP
    )

    class Meta:
        orderable = False

    def render_state(self, value: str, record: DueItem) -> str:
        return tag(value, _TONES[record.state])


class DueFilter(django_filters.FilterSet):
    aircraft = django_filters.ModelChoiceFilter(
        "component__aircraft", label="Aircraft", queryset=Aircraft.objects.filter(retired=False)
    )
    component_type = django_filters.ModelChoiceFilter(
        "component__component_type", label="Type", queryset=ComponentType.objects.all()
    )
    state = django_filters.ChoiceFilter(label="State", choices=DueItem.State.choices)


@requires(Right.VIEW)
class DueList(ListPage):
    title, template_name = "Due", "maintenance/due.html"
    intro = (
        "By hours, cycles or the calendar, whichever comes first. Poor health brings work forward."
    )
    table_class, filterset_class = DueTable, DueFilter
    empty = "Nothing is due. A manager sets the intervals, such as an oil change every 50 hours."

    def get_queryset(self) -> QuerySet[DueItem]:
        return store.stored_items()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        aircraft = asked_id(self.request, "aircraft")
        fresh = store.catch_up(aircraft)
        items = self.get_queryset().filter(**{"component__aircraft": aircraft} if aircraft else {})
        counts = dict(items.order_by().values_list("state").annotate(Count("pk")))
        states = [(*state, counts.get(state[0], 0)) for state in DueItem.State.choices]
        return super().get_context_data(
            fresh=fresh, aircraft=aircraft, states=states if counts else [], **context
        )


class IntervalTable(tables.Table):
    name = tables.Column("Work")
    subject = tables.Column("For", empty_values=(), orderable=False)
    every = tables.Column(orderable=False)
    meter = tables.Column(orderable=False)
    source = tables.Column(orderable=False)
    change = tables.TemplateColumn(
        '{% button "Edit" "interval-edit" record.pk %} '
        '{% button "Retire" "interval-retire" record.pk %}',
        verbose_name="",
        orderable=False,
        attrs=NOWRAP,
    )

    def render_subject(self, record: Interval) -> str:
        if part := record.component:
            return link_to(part, f"{part.aircraft or ''} {part}")
        return link_to(record.component_type)


class IntervalFilter(django_filters.FilterSet):
    component_type = django_filters.ModelChoiceFilter(
        label="Type", queryset=ComponentType.objects.all()
    )


@requires(Right.VIEW)
class IntervalList(ListPage):
    title = "Intervals"
    intro = "A component follows its type's intervals and its own. Add its own from its page."
    queryset = Interval.objects.filter(retired=False).select_related(
        "component_type", "component__aircraft"
    )
    table_class, filterset_class = IntervalTable, IntervalFilter
    template_name = "maintenance/intervals.html"
    buttons = [("Add an interval", "interval-create")]
    empty = "There are no intervals yet. Enter them from the maintenance manual."


class IntervalForm(forms.Form):
    component_type = forms.ModelChoiceField(ComponentType.objects.all(), label="For every")
    name = forms.CharField(label="Work", max_length=100, help_text="Such as “Oil change”.")
    kind = forms.ChoiceField(
        choices=Interval.Kind.choices,
        help_text="An alarm brings an inspection forward, and a short life an overhaul.",
    )
    hours = forms.FloatField(required=False)
    cycles = forms.IntegerField(required=False)
    months = forms.IntegerField(required=False)
    days = forms.IntegerField(required=False)
    meter = forms.ChoiceField(
        label="Hours and cycles are counted by",
        choices=[("", "Choose one, if it has hours or cycles"), *Interval.Meter.choices],
        required=False,
        help_text="The engine meter is that of the engine that the part is on, or else engine 1's.",
    )
    source = forms.CharField(required=False, max_length=500, help_text="The manual and its page.")


@requires(Right.MANAGE_FLEET)
class AddInterval(FormPage):
    form_class, template_name = IntervalForm, "maintenance/interval_form.html"
    submit, done, back = "Add the interval", "The interval is added.", "interval-list"

    @cached_property
    def component(self) -> Component | None:
        pk = asked_id(self.request, "component")
        return get_object_or_404(Component, pk=pk) if pk else None

    def get_title(self) -> str:
        return f"Add an interval for {self.component}" if self.component else "Add an interval"

    def back_url(self) -> str:
        return url_of(self.component) if self.component else super().back_url()

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if self.component or self.object:
            del form.fields["component_type"]
        return form

    def save(self, form: IntervalForm) -> None:
        intervals.add_interval(self.user, component=self.component, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class EditInterval(AddInterval):
    queryset, submit, done = Interval.objects.all(), "Save", "Saved."

    def get_title(self) -> str:
        return f"Edit “{self.object}” for {self.object.component_type or self.object.component}"

    def get_initial(self) -> dict[str, Any]:
        return {name: getattr(self.object, name) for name in IntervalForm.base_fields}

    def save(self, form: IntervalForm) -> None:
        intervals.change_interval(self.user, self.object, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class RetireInterval(ConfirmPage):
    queryset, back = Interval.objects.all(), "interval-list"
    title, submit, danger, done = "Retire “{object}”?", "Retire", True, "“{object}” is retired."
    intro = "It leaves the due list. The work that was recorded against it stays."

    def save(self, form: forms.Form) -> None:
        intervals.change_interval(self.user, self.object, retired=True)
