from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django.conf import settings as site
from django.db import models
from django.utils import timezone

from healthapp.fleet.models import Component, ComponentType, Zone
from healthapp.jobs.models import Job
from healthapp.recordings.models import Observation

if TYPE_CHECKING:
    from healthapp.learning.kind import Kind

MODEL_ZONES = [(zone.value, zone.label) for zone in (Zone.NOTIFY, Zone.ALARM)]


class LabelSource(models.TextChoices):
    MARKS = "marks", "Labels on observations"
    COLUMN = "column", "A column"
    FAILURES = "failures", "Recorded failures"
    OWN = "own", "The method's own records"


class Definition(models.Model):
    """What is learned, and from what. A version keeps a copy of its model's."""

    parameters = models.JSONField(default=list, blank=True)  # names in an observation's values
    label_source = models.CharField(max_length=10, choices=LabelSource, default=LabelSource.MARKS)
    label_column = models.CharField(max_length=100, blank=True)
    grades = models.JSONField(default=list, blank=True)  # best first
    attention = models.JSONField(default=list, blank=True)  # the grades that raise a finding
    horizon = models.PositiveSmallIntegerField(
        default=30, help_text="How many flights or cycles before a failure you want to be told."
    )
    batch = models.CharField(
        max_length=100, blank=True, help_text="Learn only from the components of this batch."
    )

    class Meta:
        abstract = True

    def in_order(self, grades: Collection[str]) -> list[str]:
        """As they were declared, or else with those that call for attention last."""
        rest = sorted(grades, key=lambda grade: (grade in self.attention, grade))
        return [grade for grade in dict.fromkeys([*self.grades, *rest]) if grade in grades]

    def definition(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in Definition._meta.fields}


class Model(Definition):
    """A question about a component type, and the kind of method that answers it."""

    # Null only for a kind that brings its own records, and judges no observations.
    component_type = models.ForeignKey(
        ComponentType, models.PROTECT, null=True, blank=True, related_name="models"
    )
    question = models.CharField(max_length=100)
    kind = models.CharField(max_length=40)
    retired = models.BooleanField(default=False)
    approved = models.ForeignKey(
        "Version", models.PROTECT, null=True, editable=False, related_name="+"
    )
    zone = models.CharField(max_length=6, choices=MODEL_ZONES, blank=True, editable=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.question

    @property
    def method(self) -> "Kind":
        from healthapp.learning.kind import kinds

        return kinds()[self.kind]

    @property
    def topic(self) -> str:
        """What models that answer the same question have in common."""
        return " ".join(self.question.lower().split()).rstrip("?. ")


class Version(Definition):
    """One trained or hand-written state of a model. Once ready, it never changes."""

    class State(models.TextChoices):
        TRAINING = "training"
        READY = "ready"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Origin(models.TextChoices):
        TRAINED = "trained"
        EDITED = "edited", "Written by hand"
        IMPORTED = "imported"

    model = models.ForeignKey(Model, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    origin = models.CharField(max_length=10, choices=Origin)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    created_by = models.ForeignKey(
        site.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    settings = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    held_out = models.FloatField(default=0.25)  # the share of components kept for scoring

    state = models.CharField(max_length=10, choices=State, default=State.TRAINING)
    message = models.TextField(blank=True)  # why it failed
    jobs = models.ManyToManyField(Job, related_name="+")
    part_files = models.JSONField(default=dict)  # part: name in storage, while parts are trained

    data_file = models.CharField(max_length=100, blank=True)
    state_file = models.CharField(max_length=100, blank=True)
    inputs = models.JSONField(default=list)  # of `inputs.Input`
    simulated = models.BooleanField(default=False)
    notes = models.JSONField(default=list)
    scores = models.JSONField(default=dict)  # see `scoring.score`
    reliability = models.FloatField(null=True)  # null where nothing was held out
    details = models.JSONField(default=dict)  # what its kind shows of it

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["model", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.model}, version {self.number}"

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("A version never changes. Make a new one.")
        super().save(**options)

    @property
    def is_approved(self) -> bool:
        return self.model.approved_id == self.pk

    @property
    def progress(self) -> float:
        if self.state != self.State.TRAINING:
            return float(self.state == self.State.READY)
        fractions = [job.progress for job in self.jobs.all()]
        return sum(fractions) / max(len(fractions), 1)


class Approval(models.Model):
    """A version judges the observations that arrive from `since`, until a later approval's."""

    model = models.ForeignKey(Model, models.PROTECT, related_name="approvals")
    version = models.ForeignKey(Version, models.PROTECT, related_name="approvals")
    zone = models.CharField(max_length=6, choices=MODEL_ZONES)
    since = models.DateTimeField(null=True)  # null for every observation
    user = models.ForeignKey(site.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    ended = models.BooleanField(default=False)  # it now judges no observation, old or new

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Approval of {self.version}"


class Verdict(models.Model):
    """What one model made of one observation."""

    model = models.ForeignKey(Model, models.PROTECT, related_name="verdicts")
    version = models.ForeignKey(Version, models.PROTECT, db_index=False, related_name="+")
    component = models.ForeignKey(
        Component, models.PROTECT, db_index=False, related_name="verdicts"
    )
    observation = models.ForeignKey(
        Observation, models.CASCADE, db_index=False, related_name="verdicts"
    )
    order = models.FloatField()  # its observation's
    latest = models.BooleanField(default=False)  # of this model on this component

    decided = models.BooleanField()  # false where the inputs allow no verdict
    attention = models.BooleanField()
    far_out = models.BooleanField(default=False)  # no verdict: an input is far on the bad side
    zone = models.CharField(max_length=6, choices=MODEL_ZONES)  # that it may raise
    urgency = models.FloatField()  # to rank by: higher is worse
    grade = models.CharField(max_length=100, blank=True)
    beliefs = models.JSONField(default=dict)  # grade: belief
    value = models.FloatField(null=True)  # a remaining life, or an expected utility
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    headline = models.TextField()
    reasons = models.JSONField(default=list)  # sentences, with marked quantities

    class Meta:
        ordering = ["-order", "id"]
        indexes = [
            models.Index(fields=["component", "model", "order"]),
            models.Index(
                fields=["model", "-urgency"], condition=models.Q(latest=True), name="ranking"
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["observation", "model"], name="one_verdict")]

    def __str__(self) -> str:
        return self.headline

    @property
    def ordered_beliefs(self) -> dict[str, float]:
        """Best grade first. PostgreSQL does not keep the order of a JSON object."""
        return {grade: self.beliefs[grade] for grade in self.version.in_order(self.beliefs)}

    @property
    def unassigned(self) -> float:
        return max(round(1.0 - float(sum(self.beliefs.values())), 4), 0.0) if self.beliefs else 0.0
