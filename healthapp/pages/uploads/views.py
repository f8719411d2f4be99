from collections import Counter
from typing import Any

import django_filters
import django_tables2 as tables
from django import forms
from django.db.models import Case, Exists, Model, OuterRef, Prefetch, When
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from diagnostics.readers.files import recorder_formats
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.templates import all_templates
from healthapp.pages.components import AttentionTable, component_rows, with_alerts
from healthapp.pages.flights.views import recording_rows
from healthapp.pages.shared.display import tag
from healthapp.pages.shared.links import link_to
from healthapp.pages.shared.tables import FILE_NAME, NOWRAP, NUMBER, WhenColumn
from healthapp.pages.shared.views import ConfirmPage, FormPage, ListPage, Page, paged, user_of
from healthapp.recordings import withdrawal
from healthapp.recordings.models import File, Observation, Upload
from healthapp.recordings.originals import download_original
from healthapp.recordings.questions import distinct_questions
from healthapp.recordings.uploads import start_upload, visible_files, with_counts, with_state

STATES = {
    "queued": ("Waiting", "info"),
    "running": ("Working", "info"),
    "needs_input": ("Needs an answer", "warning"),
    "done": ("Done", "plain"),
}
TONES = {"imported": "good", "needs_input": "warning", "failed": "bad", "": "info"}
IN_SERVICE = Aircraft.objects.filter(retired=False)
MOST_COMPONENTS_SHOWN = 12


def state_tag(upload: Any) -> str:
    if upload.withdrawn_at:
        return tag("Withdrawn")
    if upload.state == "done" and upload.any_failed:
        return tag("Failed" if upload.file_count == 1 else "Done, with failures", "bad")
    return tag(*STATES[upload.state])


class UploadTable(tables.Table):
    first_file = tables.Column("Files", attrs=FILE_NAME, orderable=False)
    file_count = tables.Column("Count", attrs=NUMBER, orderable=False)
    aircraft = tables.Column("For", attrs=NOWRAP, empty_values=())
    created_at = WhenColumn("Sent")
    user = tables.Column("By")
    state = tables.Column(orderable=False)

    def render_first_file(self, value: str, record: Any) -> str:
        return link_to(record, value + (" and more" if record.file_count > 1 else ""))

    def render_aircraft(self, record: Upload) -> str:
        return link_to(record.aircraft or record.component)

    def render_state(self, record: Upload) -> str:
        return state_tag(record)


def upload_rows() -> Any:
    uploads = Upload.objects.select_related("aircraft", "component", "user")
    failed = File.objects.filter(upload=OuterRef("pk"), outcome=File.Outcome.FAILED)
    return with_counts(with_state(uploads)).annotate(any_failed=Exists(failed))


class UploadFilter(django_filters.FilterSet):
    aircraft = django_filters.ModelChoiceFilter(label="Aircraft", queryset=Aircraft.objects.all())
    outcome = django_filters.ChoiceFilter(
        label="A file's outcome", choices=File.Outcome.choices[1:], method="with_file"
    )

    def with_file(self, uploads: Any, name: str, outcome: str) -> Any:
        return uploads.filter(pk__in=File.objects.filter(outcome=outcome).values("upload"))


@requires(Right.VIEW)
class UploadList(ListPage):
    title = "Uploads"
    table_class, filterset_class = UploadTable, UploadFilter
    buttons = [("Upload files", "upload-create"), ("Saved mappings", "mapping-list")]
    empty = "Nothing has been uploaded. Start with an aircraft's flight logs."

    def get_queryset(self) -> Any:
        return upload_rows()


class SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(forms.Form):
    aircraft = forms.ModelChoiceField(
        IN_SERVICE,
        required=False,
        empty_label="Find it from each file",
        help_text="Choose it the first time. After that its recorder is recognised.",
    )
    component = forms.ModelChoiceField(
        Component.objects.all(), required=False, widget=forms.HiddenInput
    )
    file = forms.Field(required=False, widget=SeveralFiles)
    template = forms.ChoiceField(
        label="Template for new components",
        required=False,
        choices=lambda: [
            ("", "Ask if needed"),
            *((name, template.title) for name, template in all_templates().items()),
        ],
    )
    batch = forms.CharField(
        max_length=100,
        required=False,
        help_text="The data set that its unit numbers belong to. By default, the file's name.",
    )


@requires(Right.UPLOAD)
class UploadCreate(FormPage):
    title, submit, done, back = "Upload files", "Upload", "", "upload-list"
    form_class, template_name = UploadForm, "uploads/new.html"

    def get_initial(self) -> dict[str, Any]:
        only = list(IN_SERVICE[:2])
        for_one = len(only) == 1 and "component" not in self.request.GET
        return ({"aircraft": only[0].pk} if for_one else {}) | super().get_initial()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        asked = self.request.GET.get("component", "")
        component = Component.objects.filter(pk=asked).first() if asked.isdecimal() else None
        return super().get_context_data(
            component=component,
            no_aircraft=not IN_SERVICE.exists(),
            recorders=[each.TITLE for each in recorder_formats()],
            **context,
        )

    def save(self, form: UploadForm) -> Model:
        about = {name: value for name, value in form.cleaned_data.items() if name != "file"}
        files = [(str(file.name), file) for file in self.request.FILES.getlist("file")]
        return start_upload(self.user, files, **about)


class FileTable(tables.Table):
    name = tables.Column("File", attrs={**FILE_NAME, "th": {"style": "width: 38%"}})
    outcome = tables.Column(empty_values=())
    message = tables.TemplateColumn(template_name="uploads/file_result.html", verbose_name="Result")
    original = tables.TemplateColumn(
        '{% if record.stored_as %}{% button "Original" "file-original" record.pk %}{% endif %}',
        verbose_name="",
        attrs=NUMBER,
    )

    class Meta:
        orderable = False

    def render_outcome(self, record: File) -> str:
        return tag(record.get_outcome_display(), TONES.get(record.outcome, "plain"))


@requires(Right.VIEW)
class UploadDetail(Page):
    title, template_name = "{object}", "uploads/upload.html"
    queryset = upload_rows()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        upload = self.object
        files = visible_files().filter(upload=upload)
        outcomes = Counter(files.values_list("outcome", flat=True))
        trouble = When(outcome__in=[File.Outcome.NEEDS_INPUT, File.Outcome.FAILED], then=0)
        rows = files.order_by(Case(trouble, default=1), "name", "id").defer("question", "answers")
        judged = Observation.objects.filter(recording__file__upload=upload, counted=True)
        worst = with_alerts(component_rows()).filter(pk__in=judged.values("component"))
        recordings = Prefetch("recordings", recording_rows())
        busy = upload.state in ("queued", "running") and not upload.withdrawn_at
        shown = [] if busy else list(worst[:MOST_COMPONENTS_SHOWN])
        return super().get_context_data(
            busy=busy,
            state=state_tag(upload),
            read=outcomes.total() - outcomes[File.Outcome.PENDING],
            outcomes=[(File.Outcome(each).label, outcomes[each]) for each in outcomes if each],
            questions=distinct_questions(upload),
            components=paged(self.request, AttentionTable(shown)) if shown else None,
            table=paged(self.request, FileTable(rows.prefetch_related(recordings))),
            **context,
        )


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=500, required=False)


@requires(Right.WITHDRAW_UPLOADS)
class Withdraw(ConfirmPage):
    title, submit, danger, done = "Withdraw {object}?", "Withdraw", True, "Withdrawn."
    intro = (
        "Its flights, hours and findings stop counting, and its originals are kept. An alarm or "
        "auto alert that rests on it stays open until a manager closes it."
    )
    queryset, form_class = Upload.objects.filter(withdrawn_at=None), ReasonForm

    def save(self, form: ReasonForm) -> None:
        withdrawal.withdraw(self.user, self.object, **form.cleaned_data)


class ReassignForm(forms.Form):
    aircraft = forms.ModelChoiceField(IN_SERVICE)


@requires(Right.WITHDRAW_UPLOADS)
class Reassign(FormPage):
    title, submit, done = "Give {object} to another aircraft", "Reassign", "Reassigned."
    intro = "Its files are imported again for that aircraft, and both aircraft are assessed again."
    queryset, form_class = Upload.objects.all(), ReassignForm

    def save(self, form: ReassignForm) -> None:
        withdrawal.reassign(self.user, self.object, **form.cleaned_data)


@requires(Right.DOWNLOAD_ORIGINALS)
def original(request: HttpRequest, pk: int) -> FileResponse:
    return download_original(user_of(request), get_object_or_404(File, pk=pk))
