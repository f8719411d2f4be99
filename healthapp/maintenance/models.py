from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from healthapp.fleet.models import (
    Aircraft,
    BaselineReset,
    Component,
    ComponentType,
    Installation,
    Zone,
)
from healthapp.health.models import Alert, AlertEvent
from healthapp.recordings.models import Observation

MOST_USE = 1_000_000  # hours or cycles
OWN_METER = "own"
METERS = {
    "airframe": "Airframe",
    **{f"engine{number}": f"Engine {number}" for number in range(1, 9)},
    OWN_METER: "The part's own total",
}
RAISING = (AlertEvent.Act.OPENED, AlertEvent.Act.ESCALATED)
_AT_MOST = MaxValueValidator(MOST_USE)


class Interval(models.Model):
    """Work that recurs by hours, cycles or the calendar, whichever comes first."""

    class Kind(models.TextChoices):
        INSPECTION = "inspection"
        SERVICING = "servicing", "Servicing, such as an oil change"
        REPLACEMENT = "replacement", "Overhaul or replacement"

    class Meter(models.TextChoices):
        AIRFRAME = "airframe", "Airframe meter"
        ENGINE = "engine", "Engine meter"
        OWN = OWN_METER, "The part's own meter"

    component_type = models.ForeignKey(
        ComponentType, models.PROTECT, null=True, blank=True, related_name="intervals"
    )
    component = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="intervals"
    )
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.INSPECTION)
    hours = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0.1), _AT_MOST])
    cycles = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), _AT_MOST]
    )
    months = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(1200)]
    )
    days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(30_000)]
    )
    meter = models.CharField(max_length=8, choices=Meter, blank=True)
    source = models.CharField(max_length=500, blank=True)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(component_type=None) ^ Q(component=None),
                name="one_subject",
                violation_error_message="Choose either a component type or one component.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def every(self) -> str:
        """Such as "50 h or 4 months"."""
        counts = {"cycle": self.cycles, "month": self.months, "day": self.days}
        limits = [f"{self.hours:,.10g} h"] if self.hours else []
        limits += [f"{n:,} {word}{'s' * (n > 1)}" for word, n in counts.items() if n]
        return " or ".join(limits)


class Metered(models.Model):
    """What a meter showed at one time. A mistaken entry is voided, never deleted."""

    time = models.DateTimeField(default=timezone.now)
    meter = models.CharField(max_length=8, choices=METERS)
    hours = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0), _AT_MOST])
    cycles = models.PositiveIntegerField(null=True, blank=True, validators=[_AT_MOST])
    recorded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    recorded_at = models.DateTimeField(default=timezone.now, editable=False)
    voided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True


class Action(Metered):
    """Maintenance that was done."""

    class Kind(models.TextChoices):
        INSPECTION = "inspection"
        REPAIR = "repair"
        REMOVAL = "removal"
        REPLACEMENT = "replacement"

    TAKING_OFF = (Kind.REMOVAL, Kind.REPLACEMENT)

    component = models.ForeignKey(Component, models.PROTECT, related_name="actions")
    aircraft = models.ForeignKey(  # where the component was then
        Aircraft, models.PROTECT, null=True, blank=True, related_name="actions"
    )
    kind = models.CharField(max_length=12, choices=Kind)
    description = models.TextField(max_length=5_000, blank=True)
    performed_by = models.CharField(max_length=150, blank=True)
    work_order = models.CharField(max_length=60, blank=True)
    alerts = models.ManyToManyField(Alert, blank=True, related_name="actions")
    intervals = models.ManyToManyField(Interval, blank=True, related_name="actions")

    parameters = models.JSONField(default=list, blank=True)  # such as "cht3"; none means all
    part_renewed = models.BooleanField(default=False)  # a repair that fitted a new cylinder, say
    after_cycle = models.PositiveIntegerField(null=True, blank=True)  # among rows without dates
    resets = models.ManyToManyField(BaselineReset, editable=False, related_name="+")

    removal = models.CharField(max_length=12, choices=Installation.Removal, blank=True)
    failure_confirmed = models.BooleanField(null=True, blank=True)  # null until the shop reports
    replacement = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="fitted_by"
    )
    ended = models.ForeignKey(
        Installation, models.PROTECT, null=True, blank=True, related_name="ended_by"
    )
    began = models.ForeignKey(
        Installation, models.SET_NULL, null=True, blank=True, related_name="begun_by"
    )

    void_reason = models.CharField(max_length=500, blank=True)
    import_key = models.CharField(max_length=64, blank=True, db_index=True)

    class Meta:
        ordering = ["-time", "-id"]
        indexes = [models.Index(fields=["-time", "-id"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.component}"


class Reading(Metered):
    """Typed, of an aircraft's meter or of a component's total since new."""

    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, blank=True, related_name="meter_readings"
    )
    component = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="meter_readings"
    )
    new_meter = models.BooleanField(default=False)  # so it does not follow from the one before
    action = models.ForeignKey(
        Action, models.PROTECT, null=True, blank=True, related_name="readings"
    )

    class Meta:
        ordering = ["-time", "-id"]
        verbose_name = "meter reading"

    def __str__(self) -> str:
        return f"Reading of {self.aircraft or self.component} on {self.time:%Y-%m-%d}"

    @property
    def of_part_fitted(self) -> bool:
        """Whether it is the total that a replacement gave for the part that went on."""
        fitted = self.action.replacement_id if self.action else None
        return fitted is not None and self.component_id == fitted


class FailureLabel(models.Model):
    """A label that a confirmed failure gave, so that it can be taken back."""

    observation = models.OneToOneField(Observation, models.CASCADE, related_name="+")
    component = models.ForeignKey(Component, models.PROTECT, related_name="+")
    earlier_label = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"Failure of {self.component}"


class DueItem(models.Model):
    """One line of the due list. Computed, and stored only so that the list is quick."""

    class State(models.TextChoices):
        """Most urgent first."""

        NOW = "now", "Due now"
        OVERDUE = "overdue"
        SOON = "soon", "Due soon"
        UNKNOWN = "unknown"
        LATER = "later"

    component = models.ForeignKey(Component, models.CASCADE, related_name="due_items")
    interval = models.ForeignKey(Interval, models.CASCADE, null=True, related_name="+")
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="+")
    work = models.CharField(max_length=100)
    state = models.CharField(max_length=8, choices=State)
    rank = models.PositiveSmallIntegerField(default=0)  # of the state, to order by
    in_service = models.BooleanField(default=True)  # false for a part that was taken off

    due_on = models.DateField(null=True)  # where the state is unknown, the latest it can be
    due_by = models.CharField(max_length=8, blank=True)  # hours, cycles, calendar, health or life
    planned_on = models.DateField(null=True)  # by its interval alone
    last_done = models.DateTimeField(null=True)
    hours_left = models.FloatField(null=True)
    cycles_left = models.FloatField(null=True)
    hours_estimated = models.FloatField(default=0)  # from logs, since the last reading
    hours_without_logs = models.FloatField(default=0)  # on the meter, and in no log
    reason = models.TextField(blank=True)  # with marked quantities

    class Meta:
        ordering = ["rank", models.F("due_on").asc(nulls_last=True), "component_id", "id"]
        indexes = [models.Index(fields=["rank", "due_on"])]

    def __str__(self) -> str:
        return self.work

    @property
    def left(self) -> str:
        """Such as "12.5 h, 40 cycles". What has been overrun is negative."""
        hours = "" if self.hours_left is None else f"{self.hours_left:,.1f} h"
        cycles = "" if self.cycles_left is None else f"{self.cycles_left:,.0f} cycles"
        return ", ".join(filter(None, [hours, cycles]))


class Plan(models.Model):
    """What a component's stored due items were computed from."""

    component = models.OneToOneField(
        Component, models.CASCADE, primary_key=True, related_name="plan"
    )
    changes = models.PositiveIntegerField(default=0)  # to its intervals, work and readings
    basis = models.TextField(blank=True)
    made_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Plan for {self.component}"


class Subscription(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="alert_subscription"
    )
    zone = models.CharField(max_length=6, choices=Zone, default=Zone.ALARM)  # and above
    aircraft = models.ManyToManyField(Aircraft, blank=True, related_name="+")  # none means all
    since = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Alert mail for {self.user}"


class AlertMail(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    subject = models.CharField(max_length=200)
    body = models.TextField()
    message_id = models.CharField(max_length=300)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)
    next_try_at = models.DateTimeField(null=True, db_index=True)  # null while a job has it
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.subject


class Announcement(models.Model):
    """An alert's opening or escalation, once its subscribers have each been given a notice."""

    event = models.OneToOneField(
        AlertEvent, models.CASCADE, primary_key=True, related_name="announcement"
    )

    def __str__(self) -> str:
        return f"Announcement {self.pk}"


class Notice(models.Model):
    """What one subscriber has yet to be told. It is deleted as it goes into a mail."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    event = models.ForeignKey(AlertEvent, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Notice {self.pk}"
