from typing import Any

import django_tables2 as tables
from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join

from diagnostics.readers import mapping
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Parameter
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.tables import NOWRAP, NUMBER, LinkColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage
from healthapp.recordings import questions
from healthapp.recordings.models import File, RememberedAnswer
from healthapp.wording import counted

MOST_RADIO_BUTTONS = 8
_COLUMN_KEYS = ("role", "parameter", "unit")


class ReplyForm(forms.Form):
    def __init__(self, question: dict[str, Any], **options: Any) -> None:
        super().__init__(**options)
        choices = questions.options_for(question)
        if not choices and question["key"] != "aircraft":
            self.fields["reply"] = forms.CharField(label="Answer", max_length=100)
        elif len(choices) > MOST_RADIO_BUTTONS:
            self.fields["reply"] = forms.ChoiceField(
                label="Answer", choices={"": "Choose…", **choices}
            )
        else:
            self.fields["reply"] = forms.ChoiceField(
                label="Answer", choices=choices, widget=forms.RadioSelect
            )

    def reply(self) -> Any:
        return self.cleaned_data["reply"]


class MappingForm(forms.Form):
    layout = forms.ChoiceField(label="Its rows are", choices=mapping.LAYOUTS)
    interval = forms.FloatField(
        label="Seconds between samples", required=False, help_text="Where no column is the time."
    )
    date_order = forms.ChoiceField(label="Dates", choices={"": "", **mapping.DATE_ORDERS})
    decimal = forms.ChoiceField(label="Decimal mark", choices={"": "", **mapping.DECIMALS})

    def __init__(self, question: dict[str, Any], **options: Any) -> None:
        self.proposal, self.preview = question["proposal"], question["preview"]
        options["initial"] = dict(self.proposal)
        super().__init__(**options)
        for doubt in ("date_order", "decimal"):
            self.initial[doubt] = ""  # nothing in the file supports the guess
            if not self.proposal[doubt]:
                del self.fields[doubt]
        self.settings = list(self.fields)
        for index, column in enumerate(self.proposal["columns"]):
            if column["role"] in mapping.ROLES:
                self._add_column(index, column)

    def _add_column(self, index: int, column: dict[str, str]) -> None:
        spelt_here = {column["unit"]: column["unit"]}
        fields = {
            "role": forms.ChoiceField(choices=mapping.ROLES),
            "parameter": forms.CharField(required=False, widget=forms.TextInput({"list": "names"})),
            "unit": forms.ChoiceField(choices=spelt_here | mapping.unit_choices(), required=False),
        }
        for key, field in fields.items():
            field.initial = column[key]
            field.widget.attrs["aria-label"] = f"{column['name']}: {key}"
            self.fields[f"{key}{index}"] = field

    def general(self) -> list[forms.BoundField]:
        return [self[name] for name in self.settings]

    def columns(self) -> list[dict[str, Any]]:
        return [
            {
                **column,
                "cells": [row[index] for row in self.preview[:3] if row[index]],
                "fields": [self[name] for name in self._names(index).values()],
            }
            for index, column in enumerate(self.proposal["columns"])
        ]

    def reply(self) -> Any:
        given = self.cleaned_data
        columns = [
            column | {key: given[name] for key, name in self._names(index).items()}
            for index, column in enumerate(self.proposal["columns"])
        ]
        return self.proposal | {name: given[name] for name in self.settings} | {"columns": columns}

    def _names(self, index: int) -> dict[str, str]:
        return {key: f"{key}{index}" for key in _COLUMN_KEYS if f"{key}{index}" in self.fields}


@requires(Right.UPLOAD)
class Answer(FormPage):
    title, submit, done = "A question about {object}", "Import", ""
    queryset, template_name = File.objects.select_related("upload"), "uploads/question.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if self.object.question is None:  # someone has answered it
            return redirect(self.back_url())
        if self.object.question["key"] == "capture":
            return redirect("capture-answer", self.object.pk)
        return super().dispatch(request, *args, **kwargs)

    def get_form_class(self) -> type[forms.BaseForm]:
        return MappingForm if self.object.question["proposal"] else ReplyForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"question": self.object.question}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if self.object.question["proposal"]:
            recorded = Parameter.objects.filter(retired=False, derivation="")
            context["names"] = mapping.parameter_choices([each.plain() for each in recorded])
        return super().get_context_data(**context)

    def back_url(self) -> str:
        return url_of(self.object.upload)

    def save(self, form: ReplyForm | MappingForm) -> None:
        questions.answer(self.user, self.object, form.reply())


@requires(Right.UPLOAD)
class LeaveOut(ConfirmPage):
    title, submit, done = "Leave out {object}?", "Leave it out", "It is left out."
    intro = "It is not imported, nor is any file that asks the same. You can upload them again."
    queryset = File.objects.select_related("upload")

    def back_url(self) -> str:
        return url_of(self.object.upload)

    def save(self, form: forms.Form) -> None:
        questions.leave_out(self.user, self.object)


class MappingTable(tables.Table):
    file = tables.Column("Given for")
    upload = LinkColumn(accessor="file__upload", attrs=NOWRAP)
    reply = tables.Column("Columns read")
    forget = tables.TemplateColumn(
        '{% button "Forget" "mapping-forget" record.pk %}', verbose_name="", attrs=NUMBER
    )

    class Meta:
        orderable = False

    def render_reply(self, value: Any) -> str:
        if not isinstance(value, dict):
            return str(value)
        columns = [each for each in value.get("columns", []) if isinstance(each, dict)]
        named = [each for each in columns if each.get("role") in mapping.NAMED_ROLES]
        pairs = ((each.get("name"), each.get("parameter")) for each in named)
        lines = format_html_join("", "<div>{} → {}</div>", pairs)
        summary = counted(len(named), "column")
        return format_html("<details><summary>{}</summary>{}</details>", summary, lines)


@requires(Right.VIEW)
class MappingList(ListPage):
    title = "Saved mappings"
    intro = "A table with the same columns as one of these is read the same way, with no question."
    queryset, table_class = RememberedAnswer.objects.select_related("file__upload"), MappingTable
    empty = "None yet. One is saved when you confirm how a table's columns are to be read."


@requires(Right.UPLOAD)
class Forget(ConfirmPage):
    title, submit, done, back = "Forget this mapping?", "Forget", "Forgotten.", "mapping-list"
    intro = "The next table with these columns will ask again. What is imported stays as it is."
    queryset = RememberedAnswer.objects.all()

    def save(self, form: forms.Form) -> None:
        questions.forget_answer(self.user, self.object)
