"""A schedule in a person's terms: daily, weekly or monthly, or else as cron."""

import re
from datetime import time
from typing import Any

from django import forms

from healthapp.pages.reports.reports import KIND_CHOICES, aircraft_field
from healthapp.reports import timetable
from healthapp.reports.models import Kind

REPEATS = [
    ("daily", "Daily"),
    ("weekly", "Weekly"),
    ("monthly", "Monthly"),
    ("cron", "Other (cron)"),
]
# Not every month has a later day, and cron would skip those that lack it.
MONTH_DAYS = [*((str(day), str(day)) for day in range(1, 29)), (timetable.LAST_DAY, "The last")]
_NEEDS = {"daily": ["at"], "weekly": ["at", "weekday"], "monthly": ["at", "day"], "cron": ["cron"]}


class TimingForm(forms.Form):
    repeat = forms.ChoiceField(choices=REPEATS, initial="weekly")
    weekday = forms.ChoiceField(label="On", choices=timetable.WEEKDAYS, required=False)
    day = forms.ChoiceField(label="Day of the month", choices=MONTH_DAYS, required=False)
    at = forms.TimeField(
        required=False, initial=time(7), widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    cron = forms.CharField(
        max_length=100, required=False, help_text="Such as 0 7 * * 1-5, for 07:00 on weekdays."
    )
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(zone, zone) for zone in timetable.time_zones()],
        initial="UTC",
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        for name in _NEEDS.get(given.get("repeat", ""), []):
            if given.get(name, True) in (None, ""):
                self.add_error(name, "This field is required.")
        timing = [given.pop(name, None) for name in ("repeat", "at", "weekday", "day")]
        if not self.errors:
            if timing[0] != "cron":
                given["cron"] = timetable.cron_for(*timing)
            timetable.check(given["cron"], given["timezone"])
        return given


class ScheduleForm(TimingForm):
    kind = forms.ChoiceField(choices=KIND_CHOICES, widget=forms.RadioSelect, initial=Kind.MIS)
    aircraft = aircraft_field()
    recipients = forms.CharField(
        widget=forms.Textarea({"rows": 3}),
        help_text="Email addresses, one to a line. They get the PDF, and need no account.",
    )
    paused = forms.BooleanField(required=False)

    def clean_recipients(self) -> list[str]:
        return re.split(r"[,;\s]+", self.cleaned_data["recipients"])
