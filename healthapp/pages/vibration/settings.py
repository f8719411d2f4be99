"""What a file leaves out about its capture: saying it, and correcting it."""

from typing import Any

from django import forms
from django.urls import reverse

from diagnostics.readers.captures.settings import KEY, LAYOUTS, RANGES, UNITS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.views import FormPage
from healthapp.pages.vibration.captures import CapturePage
from healthapp.recordings import questions
from healthapp.recordings.captures.changes import correct_capture
from healthapp.recordings.models import File


def number_field(key: str, required: bool = True) -> forms.FloatField:
    label = {"sample_rate": "Sample rate (Hz)", "rpm": "Shaft speed (rpm)"}[key]
    least, most = RANGES[key]
    return forms.FloatField(label=label, min_value=least, max_value=most, required=required)


class SettingsForm(forms.Form):
    sample_rate = number_field("sample_rate")
    rpm = number_field("rpm")
    rpm.help_text = "Of the shaft that this bearing carries, to within 1%."
    layout = forms.ChoiceField(label="The rows of its array are", choices=LAYOUTS)
    channel = forms.ChoiceField(label="The channel at the bearing")
    unit = forms.ChoiceField(choices=UNITS, help_text="It changes the level, not the diagnosis.")
    taken = forms.DateTimeField(
        label="Recorded (UTC)",
        required=False,
        help_text="Without it, captures are put in the order in which they were uploaded.",
    )

    def __init__(self, asked: Any, channels: list[str], **options: Any) -> None:
        super().__init__(**options)
        self.fields["channel"].choices = list(enumerate(channels, 1))  # type: ignore[attr-defined]
        self.fields = {name: field for name, field in self.fields.items() if name in asked}


@requires(Right.UPLOAD)
class Answer(FormPage):
    queryset = File.objects.filter(question__key=KEY)
    form_class, title, submit = SettingsForm, "About {object}", "Import"
    done = "Importing."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        reach = "Your answer holds for every file of this upload that lacks the same."
        intro = f"{self.object.question['text']} {reach}"
        return super().get_context_data(**context) | {"intro": intro}

    def get_form_kwargs(self) -> dict[str, Any]:
        question = self.object.question
        asked = {"asked": question["proposal"], "channels": question["preview"][0]}
        return super().get_form_kwargs() | asked | {"initial": question["proposal"]}

    def back_url(self) -> str:
        return url_of(self.object.upload) or reverse("capture-list")

    def save(self, form: SettingsForm) -> None:
        reply = dict(form.cleaned_data)
        if reply.get("taken"):
            reply["taken"] = reply["taken"].isoformat()
        questions.answer(self.user, self.object, reply)


@requires(Right.ASSESS)
class Correct(CapturePage, FormPage):
    form_class, title, submit = SettingsForm, "Correct this capture", "Diagnose again"
    intro = "The original file is kept as it is. An alarm that is open stays open."
    done = "The capture is being diagnosed again."

    def get_form_kwargs(self) -> dict[str, Any]:
        settings = self.capture.detail["settings"]
        channels = settings["channels"]
        return super().get_form_kwargs() | {
            "asked": [*RANGES, "channel"] if len(channels) > 1 else RANGES,
            "channels": channels,
            "initial": settings | {"channel": channels.index(settings["channel"]) + 1},
        }

    def back_url(self) -> str:
        return reverse("capture-detail", args=[self.capture.recording_id])

    def save(self, form: SettingsForm) -> None:
        correct_capture(self.user, self.capture, **form.cleaned_data)
