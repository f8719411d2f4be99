"""Bearings, and their geometry."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.urls import reverse
from django.utils.html import format_html

from diagnostics.readers.captures.settings import UNITS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Component, worst_first
from healthapp.pages.shared.links import allowed_url
from healthapp.pages.shared.tables import DayColumn, LinkColumn, StatusColumn
from healthapp.pages.shared.views import FormPage, ListPage
from healthapp.pages.vibration.settings import number_field
from healthapp.recordings.captures import bearings


class BearingTable(tables.Table):
    name = LinkColumn("Bearing")
    aircraft = LinkColumn(order_by="aircraft__registration")
    serial_number = tables.Column()
    status = StatusColumn(orderable=False)
    data_date = DayColumn("Last capture")
    geometry = tables.Column("Impacts a turn: inner, outer race", "pk", orderable=False)

    def render_geometry(self, record: Component) -> str:
        orders = bearings.orders_of(record)
        text = "{inner_race:.3f}, {outer_race:.3f}".format(**orders) if orders else "Not entered"
        url = allowed_url(self.request, "bearing-edit", record.pk)
        return format_html('<a href="{}">{}</a>', url, text) if url else text

    def render_data_date(self, record: Component, column: DayColumn) -> str:
        url, day = reverse("capture-list"), column.render(record.data_date)  # type: ignore[arg-type]
        return format_html('<a href="{}?component={}">{}</a>', url, record.pk, day)


@requires(Right.VIEW)
class BearingList(ListPage):
    title, table_class = "Bearings", BearingTable
    queryset = (
        bearings.bearings()
        .filter(retired=False)
        .select_related("aircraft")
        .order_by(worst_first(), "id")
    )
    buttons = [("Add a bearing", "bearing-create"), ("Captures", "capture-list")]
    empty = "No bearings yet. A manager can add one, with its geometry from the maker's catalogue."


class BearingForm(forms.Form):
    elements = forms.IntegerField(label="Balls or rollers in a row", required=False)
    element_diameter = forms.FloatField(label="Their diameter", required=False)
    pitch_diameter = forms.FloatField(
        required=False, help_text="Of the circle through their centres."
    )
    contact_angle = forms.FloatField(
        label="Contact angle (°)", required=False, help_text="Leave it empty for 0."
    )
    inner_race = forms.FloatField(label="Inner race (BPFI)", required=False)
    outer_race = forms.FloatField(label="Outer race (BPFO)", required=False)
    rolling_element = forms.FloatField(label="Element (2 × BSF)", required=False)
    cage = forms.FloatField(label="Cage (FTF)", required=False)
    sample_rate = number_field("sample_rate", required=False)
    rpm = number_field("rpm", required=False)
    channel = forms.CharField(label="Channel's name or number", max_length=60, required=False)
    unit = forms.ChoiceField(choices={"": "Not set", **UNITS}, required=False)


class NewBearingForm(BearingForm):
    name = forms.CharField(max_length=100, help_text="Such as “N123AB alternator, drive end”.")
    serial_number = forms.CharField(max_length=60, required=False)


@requires(Right.MANAGE_FLEET)
class BearingEdit(FormPage):
    queryset = bearings.bearings()
    form_class, template_name = BearingForm, "vibration/bearing_form.html"
    title, done = "Geometry of {object}", "Saved. Its captures are being diagnosed again."
    back = "bearing-list"

    def get_initial(self) -> dict[str, Any]:
        return bearings.description_of(self.object)

    def save(self, form: BearingForm) -> None:
        bearings.describe_bearing(self.user, self.object, **form.cleaned_data)


@requires(Right.MANAGE_FLEET)
class BearingCreate(FormPage):
    form_class, template_name = NewBearingForm, "vibration/bearing_form.html"
    title, submit, back = "Add a bearing", "Add", "bearing-list"
    done = "Added {result}. Install it on an aircraft, or upload its captures."

    def save(self, form: NewBearingForm) -> Component:
        return bearings.add_bearing(self.user, **form.cleaned_data)
