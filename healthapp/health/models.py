from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from healthapp.fleet.models import Aircraft, Bound, Component, Zone
from healthapp.learning.models import Version
from healthapp.recordings.models import Observation, Recording


class Kind(models.TextChoices):
    LIMIT = "limit"
    DEVIATION = "deviation"
    TREND = "trend"
    SENSOR = "sensor"
    MODEL = "model"


class Alert(models.Model):
    """The findings of one condition on one component, and what people did about them."""

    class Outcome(models.TextChoices):
        FAULT_CONFIRMED = "fault_confirmed", "Fault confirmed"
        NO_FAULT_FOUND = "no_fault_found", "No fault found"
        SENSOR = "sensor", "Sensor"
        ALREADY_REPAIRED = "already_repaired", "Already repaired"
        LIMIT_WAS_WRONG = "limit_was_wrong", "Limit was wrong"
        CLEARED = "cleared", "Cleared by itself"
        SUPERSEDED = "superseded", "Findings superseded"

    # The other two are how a notify alert closes by itself.
    HUMAN_OUTCOMES = Outcome.choices[:5]

    component = models.ForeignKey(Component, models.PROTECT, related_name="alerts")
    condition = models.TextField()
    kind = models.CharField(max_length=10, choices=Kind)
    zone = models.CharField(max_length=6, choices=Zone)
    message = models.TextField()  # of its worst finding, with marked quantities
    opened_at = models.DateTimeField(default=timezone.now)

    flights = models.PositiveIntegerField(default=0)  # on which it occurred
    last_finding = models.ForeignKey("Finding", models.PROTECT, null=True, related_name="+")
    last_seen = models.DateTimeField(null=True)
    clean_flights = models.PositiveIntegerField(default=0)  # since, with the condition checked
    escalated_by_count = models.BooleanField(default=False)
    supported = models.BooleanField(default=True)
    predates_repair = models.BooleanField(default=False)

    acknowledged_at = models.DateTimeField(null=True)
    assigned_to = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="assigned_alerts"
    )
    closed_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["component", "condition"],
                condition=Q(closed_at=None),
                name="one_open_alert",
            )
        ]

    def __str__(self) -> str:
        return f"Alert {self.pk}"

    @property
    def closed_by_a_person(self) -> bool:
        return self.outcome in dict(self.HUMAN_OUTCOMES)


class AlertEvent(models.Model):
    """One line of an alert's history. With no user, the assessment did it."""

    class Act(models.TextChoices):
        OPENED = "opened"
        ESCALATED = "escalated"
        UNSUPPORTED = "unsupported", "No longer supported"
        ACKNOWLEDGED = "acknowledged"
        ASSIGNED = "assigned"
        COMMENTED = "commented"
        CLOSED = "closed"

    alert = models.ForeignKey(Alert, models.PROTECT, related_name="events")
    act = models.CharField(max_length=12, choices=Act)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    text = models.TextField(blank=True)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_act_display()


class Finding(models.Model):
    """One thing seen. Assessing again supersedes it, and never deletes it."""

    component = models.ForeignKey(Component, models.PROTECT, related_name="findings")
    observation = models.ForeignKey(Observation, models.PROTECT, related_name="findings")
    recording = models.ForeignKey(Recording, models.PROTECT, related_name="findings")
    aircraft = models.ForeignKey(Aircraft, models.PROTECT, null=True, related_name="findings")
    alert = models.ForeignKey(Alert, models.PROTECT, null=True, related_name="findings")
    condition = models.TextField()  # its kind, rule and parameters

    kind = models.CharField(max_length=10, choices=Kind)
    rule = models.CharField(max_length=100)
    zone = models.CharField(max_length=6, choices=Zone)
    parameters = models.JSONField(default=list)  # full names: "engine1.egt6"
    message = models.TextField()  # with marked quantities: see `diagnostics.units.render`
    causes = models.JSONField(default=list)
    start = models.DateTimeField(null=True)
    offset = models.FloatField(default=0)  # seconds from the start of the recording
    seconds = models.FloatField(default=0)
    value = models.FloatField(null=True)
    unit = models.CharField(max_length=60, blank=True)
    must_repeat = models.BooleanField(default=False)
    bound = models.ForeignKey(Bound, models.PROTECT, null=True, related_name="findings")
    model_version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")

    order = models.FloatField()  # its observation's
    created_at = models.DateTimeField(default=timezone.now)
    superseded_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-order", "offset", "id"]
        indexes = [
            models.Index(fields=["component", "order"]),
            models.Index(
                fields=["-order", "offset", "id", "kind", "zone"],
                condition=Q(superseded_at=None),
                name="finding_list",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["observation", "condition", "offset"],
                condition=Q(superseded_at=None),
                name="one_live_finding",
            )
        ]

    def __str__(self) -> str:
        return f"Finding {self.pk}"


class FleetSnapshot(models.Model):
    """What was usual for a component type on one day, so that a comparison can be repeated."""

    component_type = models.ForeignKey("fleet.ComponentType", models.PROTECT, related_name="+")
    taken_at = models.DateTimeField(default=timezone.now, db_index=True)
    figures = models.JSONField()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.component_type} on {self.taken_at:%Y-%m-%d}"
