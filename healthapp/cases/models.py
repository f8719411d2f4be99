from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.text import Truncator

from diagnostics import units
from healthapp.fleet.models import Component, ComponentType

MOST_TEXT = 10_000
Value = bool | float | str


class CatalogueEntry(models.Model):
    name = models.CharField(max_length=100)
    key = models.TextField(unique=True, editable=False)  # the name without case or punctuation
    recognition = models.TextField("How to recognise it", max_length=1000, blank=True)
    model_written = models.BooleanField(default=False, editable=False)
    confirmed = models.BooleanField(default=False, editable=False)  # a manager has checked the text
    retired = models.BooleanField(default=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Feature(CatalogueEntry):
    class Group(models.TextChoices):
        SURFACE = "surface", "Surface condition"
        FRACTURE = "fracture", "Fracture and crack features"
        MORPHOLOGY = "morphology", "Fracture morphology"
        FINDING = "finding", "Findings in recorded data"
        VALUE = "value", "Recorded values"
        OTHER = "other", "Other features"

    class Form(models.TextChoices):
        TICK = "tick", "Present or absent"
        NUMBER = "number", "A number"
        CATEGORY = "category", "One of several values"

    group = models.CharField(max_length=10, choices=Group, default=Group.OTHER)
    form = models.CharField(max_length=8, choices=Form, default=Form.TICK)
    unit = models.CharField(max_length=60, blank=True)
    categories = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]

    def say(self, value: Any) -> str:
        """With a number marked, so that each reader sees their own unit."""
        if self.form == self.Form.TICK:
            return "present" if value else "absent"
        return units.quantity(value, self.unit) if self.form == self.Form.NUMBER else str(value)


class FailureMode(CatalogueEntry):
    class Meta:
        ordering = ["key"]


class Case(models.Model):
    """A failure that was analysed. Only a confirmed one takes part in a diagnosis."""

    component_type = models.ForeignKey(
        ComponentType, models.PROTECT, null=True, blank=True, related_name="cases"
    )
    component = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="cases"
    )
    # Not a foreign key: alerts belong to a later stage. They are never deleted.
    alert_id = models.PositiveBigIntegerField(null=True, editable=False, db_index=True)
    features = models.JSONField(
        default=dict, blank=True
    )  # feature's id: value. Unknown is left out.
    description = models.TextField(max_length=MOST_TEXT, blank=True)
    mode = models.ForeignKey(
        FailureMode,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="cases",
        verbose_name="failure mode",
    )
    cause = models.TextField(max_length=MOST_TEXT, blank=True)
    remedy = models.TextField(max_length=MOST_TEXT, blank=True)
    simulated = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)

    entered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    entered_at = models.DateTimeField(default=timezone.now, editable=False)
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    confirmed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Case {self.pk}"

    @property
    def summary(self) -> str:
        return Truncator(self.description).chars(140)


class Photograph(models.Model):
    """Names in storage. Only the original still has its metadata, such as where it was taken."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="photographs")
    name = models.CharField(max_length=200)
    original = models.CharField(max_length=100)
    shown = models.CharField(max_length=100)
    thumbnail = models.CharField(max_length=100)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Logbook(models.Model):
    """One imported file of problems and what was done about them."""

    name = models.CharField(max_length=200)
    original = models.CharField(max_length=100)
    entry_count = models.PositiveIntegerField()
    skipped = models.PositiveIntegerField()  # as they were here already
    simulated = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    imported_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    imported_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class LogEntry(models.Model):
    logbook = models.ForeignKey(Logbook, models.PROTECT, related_name="entries")
    # As the file has them, since they are only shown.
    reference = models.TextField(blank=True)
    date = models.TextField(blank=True)
    aircraft = models.TextField(blank=True)
    problem = models.TextField(blank=True)
    action = models.TextField(blank=True)
    # The entries of its file with the same words, itself among them. 0 on all but the first.
    times = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Logbook entry {self.reference}".strip()


class IndexedWord(models.Model):
    """Where a word stands in one logbook or one case. No two writers ever share a row."""

    word = models.CharField(max_length=30)
    logbook = models.ForeignKey(Logbook, models.CASCADE, null=True, related_name="+")
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="+")
    count = models.PositiveIntegerField()
    postings = models.BinaryField()  # of `diagnostics.cases.words.POSTING`

    class Meta:
        indexes = [models.Index(fields=["word", "count"])]

    def __str__(self) -> str:
        return self.word
