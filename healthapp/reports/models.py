from django.conf import settings
from django.db import models
from django.utils import timezone

from healthapp.fleet.models import Aircraft, Component
from healthapp.jobs.models import Job


class Kind(models.TextChoices):
    HEALTH = "health", "Health report"
    MAINTENANCE = "maintenance", "Maintenance report"
    MIS = "mis", "Management report (MIS)"
    RELIABILITY = "reliability", "Reliability report"


class Report(models.Model):
    """A document that is made once. Its files never change after `issued_at`."""

    kind = models.CharField(max_length=12, choices=Kind)
    aircraft = models.ForeignKey(Aircraft, models.PROTECT, null=True, related_name="reports")
    component = models.ForeignKey(Component, models.PROTECT, null=True, related_name="reports")
    subject = models.CharField(max_length=200)  # as it was named when the report was asked for
    start = models.DateTimeField(null=True)  # for the kinds that cover a period
    end = models.DateTimeField(null=True)
    units = models.JSONField(default=dict)
    requested_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    requested_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    issued_at = models.DateTimeField(null=True)
    simulated = models.BooleanField(default=False)
    headline = models.TextField(blank=True)
    # Names in storage.
    content = models.CharField(max_length=100, blank=True)
    pdf = models.CharField(max_length=100, blank=True)
    workbook = models.CharField(max_length=100, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)  # of the PDF

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.subject}"

    @property
    def state(self) -> str:
        if self.issued_at:
            return "issued"
        return "making" if self.job and self.job.is_active else "failed"


class Schedule(models.Model):
    """A rule for making a report and sending it."""

    kind = models.CharField(max_length=12, choices=Kind)
    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, blank=True, related_name="schedules"
    )
    cron = models.CharField(max_length=100)
    timezone = models.CharField("time zone", max_length=60, default="UTC")
    recipients = models.JSONField(default=list, blank=True)
    paused = models.BooleanField(default=False)
    owner = models.ForeignKey(  # whose units its reports are in
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    next_run_at = models.DateTimeField(null=True, editable=False, db_index=True)
    covered_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.aircraft or 'Fleet'}"


class Delivery(models.Model):
    """One run of a schedule: its report, and what became of the mail."""

    class Outcome(models.TextChoices):
        PENDING = "pending", "In progress"
        SENT = "sent"
        NOT_SENT = "not_sent", "Not sent"
        FAILED = "failed"

    schedule = models.ForeignKey(Schedule, models.PROTECT, related_name="deliveries")
    report = models.OneToOneField(Report, models.PROTECT, related_name="delivery")
    due_at = models.DateTimeField(null=True)  # null for "send now"
    sent_to = models.JSONField(default=list)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    message = models.TextField(blank=True)
    tries = models.PositiveSmallIntegerField(default=0)
    next_try_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["schedule", "due_at"], name="one_report_per_period")
        ]

    def __str__(self) -> str:
        return f"Delivery of {self.report}"

    @property
    def can_be_sent_again(self) -> bool:
        unsent = self.outcome in (self.Outcome.FAILED, self.Outcome.NOT_SENT)
        return unsent and self.report.issued_at is not None
