"""Meters and their typed readings."""

from functools import cached_property
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Component
from healthapp.maintenance.meters import readings
from healthapp.maintenance.meters.states import meters_of
from healthapp.maintenance.models import Reading
from healthapp.pages.shared.ids import asked_id
from healthapp.pages.shared.links import link_to, url_of
from healthapp.pages.shared.tables import NOWRAP, NUMBER, WhenColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage


class ReadingTable(tables.Table):
    time = WhenColumn("Read")
    owner = tables.Column("Of", empty_values=(), orderable=False)
    meter = tables.Column(orderable=False)
    hours = tables.Column(attrs=NUMBER, orderable=False)
    cycles = tables.Column(attrs=NUMBER, orderable=False)
    recorded_by = tables.Column("Entered by", orderable=False)
    notes = tables.TemplateColumn(
        template_name="maintenance/reading_notes.html",
        verbose_name="",
        orderable=False,
        attrs=NOWRAP,
    )

    def render_owner(self, record: Reading) -> str:
        return link_to(record.aircraft or record.component)

    def render_hours(self, value: float) -> str:
        return f"{value:,.1f} h"


class ReadingFilter(django_filters.FilterSet):
    aircraft = django_filters.ModelChoiceFilter(
        label="Aircraft", queryset=Aircraft.objects.all(), method="on_board"
    )

    def on_board(self, rows: QuerySet[Reading], name: str, aircraft: Aircraft) -> QuerySet[Reading]:
        return rows.filter(Q(aircraft=aircraft) | Q(component__aircraft=aircraft))


@requires(Right.VIEW)
class MeterList(ListPage):
    title, template_name = "Meters", "maintenance/meters.html"
    intro = "Readings govern the due list. Logs only estimate the use since the last reading."
    queryset = Reading.objects.select_related("aircraft", "component", "recorded_by", "action")
    table_class, filterset_class = ReadingTable, ReadingFilter

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        aircraft = Aircraft.objects.filter(pk=asked_id(self.request, "aircraft") or 0).first()
        meters = meters_of(aircraft.pk) if aircraft else []
        return super().get_context_data(aircraft=aircraft, meters=meters, **context)


class ReadingForm(forms.Form):
    aircraft = forms.ModelChoiceField(Aircraft.objects.filter(retired=False))
    meter = forms.ChoiceField()
    hours = forms.FloatField(required=False, min_value=0)
    cycles = forms.IntegerField(
        required=False, min_value=0, help_text="An engine's starts, or an airframe's landings."
    )
    time = forms.DateTimeField(label="Read (UTC)", required=False, help_text="Blank means now.")
    new_meter = forms.BooleanField(
        label="The meter was changed or reset",
        required=False,
        help_text="Enter the old meter's last reading first, so that no hours are lost.",
    )


@requires(Right.RECORD_WORK)
class AddReading(FormPage):
    form_class, submit, done, back = ReadingForm, "Enter it", "It is entered.", "meter-list"

    @cached_property
    def component(self) -> Component | None:
        pk = asked_id(self.request, "component")
        return get_object_or_404(Component, pk=pk) if pk else None

    def get_title(self) -> str:
        return f"Total since new of {self.component}" if self.component else "Enter a meter reading"

    def back_url(self) -> str:
        return url_of(self.component) if self.component else super().back_url()

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if self.component:
            del form.fields["aircraft"], form.fields["meter"]
        else:
            fleet = form.fields["aircraft"].queryset
            if asked := asked_id(self.request, "aircraft"):
                fleet = form.fields["aircraft"].queryset = fleet.filter(pk=asked)
            form.fields["meter"].choices = readings.meter_choices(fleet)
        return form

    def save(self, form: ReadingForm) -> str | None:
        made = readings.add_reading(self.user, component=self.component, **form.cleaned_data)
        return f"{reverse('meter-list')}?aircraft={made.aircraft_id}" if made.aircraft else None


@requires(Right.RECORD_WORK)
class VoidReading(ConfirmPage):
    queryset, back = Reading.objects.all(), "meter-list"
    title, submit, danger, done = "Void: {object}", "Void the reading", True, "The reading is void."
    intro = "It is kept, marked void, and no longer counts."

    def save(self, form: forms.Form) -> None:
        readings.void_reading(self.user, self.object)
