from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from healthapp.fleet.models import Aircraft, Component
from healthapp.wording import when


class Upload(models.Model):
    """Files sent together, and what the sender said about them."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, blank=True, related_name="uploads"
    )
    component = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="uploads"
    )
    template = models.CharField(max_length=60, blank=True)  # for components that a table adds
    batch = models.CharField(max_length=100, blank=True)
    answers = models.JSONField(default=dict, blank=True)  # given in advance, for every file
    simulated = models.BooleanField(default=False)  # said of all its files, whatever they say
    created_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Upload {self.pk}"


class File(models.Model):
    """One file of an upload. The original is kept byte for byte."""

    class Outcome(models.TextChoices):
        PENDING = "", "Waiting"
        IMPORTED = "imported"
        DUPLICATE = "duplicate"
        NO_ENGINE_RUN = "no_engine_run", "No engine run"
        NEEDS_INPUT = "needs_input", "Needs an answer"
        FAILED = "failed"

    upload = models.ForeignKey(Upload, models.PROTECT, related_name="files")
    name = models.CharField(max_length=255)
    stored_as = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    unpacked = models.BooleanField(default=False)  # a zip, whose entries now stand in for it
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True, db_index=True)
    message = models.TextField(blank=True)
    question = models.JSONField(null=True, blank=True)
    answers = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def cause(self) -> str:
        """The message, for where the name stands beside it."""
        return self.message.removeprefix(f"{self.name}: ")

    @property
    def all_answers(self) -> dict[str, Any]:
        return {**self.upload.answers, **self.answers}


class RememberedAnswer(models.Model):
    """A reply that holds for every file of one shape."""

    shape = models.CharField(max_length=200)
    key = models.CharField(max_length=60)
    reply = models.JSONField()
    file = models.ForeignKey(File, models.PROTECT, related_name="+")  # which it was given for

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["shape", "key"], name="one_answer")]

    def __str__(self) -> str:
        return f"{self.key} for files like {self.file}"


class Recording(models.Model):
    class Kind(models.TextChoices):
        FLIGHT = "flight"
        GROUND_RUN = "ground_run", "Ground run"
        CAPTURE = "capture"
        TABLE = "table"

    file = models.ForeignKey(File, models.PROTECT, related_name="recordings")
    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, db_index=False, related_name="recordings"
    )
    kind = models.CharField(max_length=12, choices=Kind)
    format = models.CharField(max_length=40)
    recorder = models.CharField(max_length=100, blank=True, db_index=True)
    digest = models.CharField(max_length=64, db_index=True)  # of what was read, not of the bytes
    samples = models.CharField(max_length=100, blank=True)  # the name in storage

    start = models.DateTimeField(null=True)  # null where the file has no clock
    time = models.DateTimeField(db_index=True)  # the start, or else when it was uploaded
    seconds = models.FloatField(default=0)
    running_hours = models.FloatField(default=0)
    airborne_hours = models.FloatField(default=0)
    landings = models.PositiveIntegerField(default=0)
    parameters = models.JSONField(default=dict)  # column: {unit, min, max}
    meters = models.JSONField(default=dict)  # as the file's header gives them
    quality = models.JSONField(default=dict)
    simulated = models.BooleanField(default=False, db_default=False)  # by its file or its sender

    withdrawn = models.BooleanField(default=False)
    counted = models.BooleanField(default=True)  # false once withdrawn, or for a second copy
    assessed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-time", "-id"]
        indexes = [
            models.Index(fields=["aircraft", "time"]),
            models.Index(fields=["aircraft", "recorder"]),
            models.Index(fields=["aircraft"], condition=Q(assessed=False), name="to_assess"),
            models.Index(fields=["aircraft"], condition=Q(simulated=True), name="simulated_ones"),
        ]

    def __str__(self) -> str:
        undated = "with no date" if self.kind in LOG_KINDS else str(self.pk)
        which = f"of {when(self.start)}" if self.start else undated
        return f"{self.get_kind_display()} {which}"


LOG_KINDS = (Recording.Kind.FLIGHT, Recording.Kind.GROUND_RUN)


class Observation(models.Model):
    """One row for one component. Only those that are `counted` exist for users."""

    class Source(models.TextChoices):
        LOG = "log"
        TABLE = "table"
        CAPTURE = "capture"

    FAILED = "failed"  # the label of the last observation before a confirmed failure

    component = models.ForeignKey(
        Component, models.PROTECT, db_index=False, related_name="observations"
    )
    recording = models.ForeignKey(Recording, models.PROTECT, related_name="observations")
    source = models.CharField(max_length=8, choices=Source)
    position = models.CharField(max_length=40, blank=True)  # where an installation placed it
    order = models.FloatField()  # the time as a timestamp, or else the cycle
    time = models.DateTimeField(null=True)
    cycle = models.PositiveIntegerField(null=True)
    ground_run = models.BooleanField(default=False)
    hours = models.FloatField(default=0)  # run in this observation
    cycles = models.PositiveIntegerField(default=0)  # starts or landings in this observation
    values = models.JSONField(default=dict)
    label = models.CharField(max_length=100, blank=True)
    counted = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    # What the samples showed by themselves, kept so that a replay need not read them again:
    # "findings", "checks", "profile" and "suspect". For a merged row, "given" is its own part.
    detail = models.JSONField(default=dict)
    # What the last replay made of it.
    checks = models.JSONField(default=list)
    flagged = models.JSONField(default=list)
    memory = models.JSONField(default=dict)

    class Meta:
        ordering = ["order", "id"]
        # Rows are wide, so lists are counted and paged in indexes that hold all they filter by.
        indexes = [
            models.Index(fields=["component", "order"]),
            models.Index(
                fields=["component", "order", "id", "source", "ground_run", "label"],
                condition=Q(counted=True),
                name="observation_list",
            ),
            models.Index(fields=["source"], condition=Q(counted=True), name="observation_count"),
            models.Index(
                fields=["order", "id", "component"],
                condition=Q(source="capture", counted=True),
                name="capture_list",
            ),
            models.Index(
                models.F("detail__diagnosis__fault"),
                condition=Q(source="capture", counted=True),
                name="capture_fault",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["recording", "component"],
                condition=Q(source="log"),
                name="one_observation_per_flight",
            ),
            models.UniqueConstraint(
                fields=["component", "order"],
                condition=Q(source="table", counted=True),
                name="one_observation_per_row",
            ),
        ]

    def __str__(self) -> str:
        if self.time:
            return when(self.time)
        return f"Observation {self.pk}" if self.cycle is None else f"Cycle {self.cycle}"

    @property
    def data_date(self) -> datetime:
        """How fresh it is. A clock set in the future must not keep a part healthy."""
        return min(self.time or self.created_at, self.created_at)
