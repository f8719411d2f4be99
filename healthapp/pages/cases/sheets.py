"""Cases and logbooks from spreadsheets, and cases to them."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from healthapp import spreadsheets
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right, allows
from healthapp.cases import logbooks, spreadsheet
from healthapp.cases.filters import CaseFilter
from healthapp.cases.models import Case, Logbook
from healthapp.cases.tables import content_of
from healthapp.fleet.models import ComponentType
from healthapp.pages.shared.tables import NUMBER, WhenColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage


class SheetForm(forms.Form):
    file = forms.FileField(label="Spreadsheet", help_text="CSV or Excel.")


class CaseSheetForm(SheetForm):
    component_type = forms.ModelChoiceField(
        ComponentType.objects.all(), required=False, help_text="For the rows that name none."
    )
    add_unknown = forms.BooleanField(
        label="Add its new features, values and modes to the catalogue", required=False
    )
    confirm = forms.BooleanField(label="I confirm the failure modes in it", required=False)


@requires(Right.ENTER_CASES)
class CaseImport(FormPage):
    title, submit, done, back = "Import cases", "Import", "", "case-list"
    form_class, template_name = CaseSheetForm, "cases/import.html"

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        if not allows(self.user, Right.APPROVE):
            del form.fields["confirm"]
        return form

    def save(self, form: CaseSheetForm) -> None:
        options = dict(form.cleaned_data)
        done = spreadsheet.import_cases(self.user, *content_of(options.pop("file")), **options)
        skipped = f" Here already, and left out: {done.skipped:,}." if done.skipped else ""
        messages.success(self.request, f"Cases imported: {done.added:,}.{skipped}")
        for note in done.notes:
            messages.warning(self.request, note)


@requires(Right.VIEW)
@require_safe
def export(request: HttpRequest, extension: str) -> HttpResponseBase:
    filters = CaseFilter(request.GET, Case.objects.all())
    if extension not in spreadsheets.CONTENT_TYPES or not filters.is_valid():
        raise Http404
    cases = filters.qs.none() if "blank" in request.GET else filters.qs
    try:
        return spreadsheets.download("cases", extension, spreadsheet.export_cases(cases))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("case-list")


class LogbookTable(tables.Table):
    name = tables.Column("File")
    entry_count = tables.Column("Entries", attrs=NUMBER)
    imported_at = WhenColumn("Imported")
    imported_by = tables.Column("By")
    withdrawn = tables.TemplateColumn(
        template_name="cases/logbook_state.html", verbose_name="State", orderable=False
    )


@requires(Right.VIEW)
class LogbookList(ListPage):
    title, intro = "Logbooks", "Their entries are found by search, and shown beside alerts."
    queryset, table_class = Logbook.objects.select_related("imported_by"), LogbookTable
    buttons = [("Import a logbook", "logbook-import")]
    empty = "No logbook has been imported."


@requires(Right.ENTER_CASES)
class LogbookImport(FormPage):
    title, submit, done, back = "Import a logbook", "Import", "", "search"
    intro = (
        "It needs a column named Problem or Discrepancy, and one named Action or Corrective "
        "action. Date, Aircraft and Reference are shown if it has them."
    )
    form_class = SheetForm

    def save(self, form: SheetForm) -> None:
        logbook = logbooks.import_logbook(self.user, *content_of(form.cleaned_data["file"]))
        skipped = f" Here already, and left out: {logbook.skipped:,}." if logbook.skipped else ""
        messages.success(self.request, f"Entries imported: {logbook.entry_count:,}.{skipped}")


@requires(Right.WITHDRAW_UPLOADS)
class LogbookWithdraw(ConfirmPage):
    queryset, title, submit, danger = Logbook.objects.all(), "Withdraw {object}?", "Withdraw", True
    intro, done, back = "Its entries will no longer be found.", "Withdrawn.", "logbook-list"

    def save(self, form: forms.Form) -> None:
        logbooks.withdraw_logbook(self.user, self.object)
