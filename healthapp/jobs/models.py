from django.conf import settings
from django.db import models


class Job(models.Model):
    """One piece of background work."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    name = models.CharField(max_length=100)
    key = models.CharField(max_length=200, blank=True)
    arguments = models.JSONField(default=dict)
    long = models.BooleanField(default=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    # Only grows, so that a worker that was given up for dead cannot commit.
    attempt = models.PositiveIntegerField(default=0)
    lost_tries = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "id"], name="job_by_state"),
            models.Index(fields=["key", "state"], name="job_by_key"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(state="running") & ~models.Q(key=""),
                name="one_running_job_per_key",
            )
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.name})"

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE


class Worker(models.Model):
    """A Celery worker, as it last reported itself."""

    name = models.CharField(max_length=300, unique=True)
    slots = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
