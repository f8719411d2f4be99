"""Importing components and their history."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from diagnostics.readers.mapping import DATE_ORDERS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.jobs.models import Job
from healthapp.maintenance.history import sheet
from healthapp.maintenance.history.background import start_import
from healthapp.pages.shared.views import FormPage
from healthapp.spreadsheets import download


class HistoryForm(forms.Form):
    file = forms.FileField(
        label="Spreadsheet", help_text=f"CSV or Excel, with at most {sheet.MAX_ROWS:,} rows."
    )
    date_order = forms.ChoiceField(
        label="Dates such as 01/02/2024",
        choices=[("", "Stop if they are in doubt"), *DATE_ORDERS.items()],
        required=False,
    )


@requires(Right.MANAGE_FLEET)
class ImportHistory(FormPage):
    form_class, template_name = HistoryForm, "maintenance/import.html"
    title, submit, done, back = "Import components and their history", "Import", "", "action-list"
    intro = (
        "If a row has a fault, nothing is imported, and its line is named. "
        "What is here already is not added again."
    )

    def save(self, form: HistoryForm) -> Job | None:
        file, order = form.cleaned_data["file"], form.cleaned_data["date_order"]
        result = start_import(self.user, file.read(sheet.MAX_BYTES + 1), file.name, order)
        if isinstance(result, Job):
            return result
        messages.success(self.request, str(result))
        return None


@requires(Right.MANAGE_FLEET)
def example(request: HttpRequest) -> HttpResponseBase:
    return download("history-example", "xlsx", sheet.example())
