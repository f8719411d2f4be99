from django.conf import settings
from django.db import models
from django.db.models import Case, Q, When

from diagnostics import bounds


class Status(models.TextChoices):
    """Worst first."""

    INSPECT = "inspect"
    SERVICE = "service"
    WATCH = "watch"
    UNKNOWN = "unknown"
    HEALTHY = "healthy"


class Zone(models.TextChoices):
    NOTIFY = "notify", "Notify (advisory)"
    ALARM = "alarm", "Alarm (caution)"
    AUTO = "auto", "Auto (red line)"


def worst_first(field: str = "status") -> Case:
    """An expression to order by."""
    return Case(*(When(**{field: status}, then=rank) for rank, status in enumerate(Status)))


class Judged(models.Model):
    """Something with a status. Only the health stage writes these fields."""

    status = models.CharField(max_length=8, choices=Status, default=Status.UNKNOWN, editable=False)
    status_reason = models.TextField(default="No data yet.", editable=False)
    data_date = models.DateTimeField(null=True, editable=False)
    limits_unconfirmed = models.BooleanField(default=False, editable=False)

    class Meta:
        abstract = True


class Template(models.Model):
    """A template that a user imported. The shipped ones are files."""

    name = models.SlugField(max_length=60, unique=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.name


class Parameter(models.Model):
    name = models.CharField(max_length=60, unique=True)
    label = models.CharField(max_length=100)
    unit = models.CharField(max_length=60, blank=True)
    categories = models.JSONField(default=list, blank=True)
    derivation = models.CharField(max_length=40, blank=True)
    sources = models.JSONField(default=list, blank=True)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.label

    def plain(self) -> bounds.Parameter:
        return bounds.Parameter(
            name=self.name,
            label=self.label,
            unit=self.unit,
            categories=tuple(self.categories),
            derivation=self.derivation,
            sources=tuple(self.sources),
        )


class ComponentType(models.Model):
    name = models.CharField(max_length=100, unique=True)
    code = models.CharField("JASC/ATA code", max_length=8, blank=True)
    stale_days = models.PositiveSmallIntegerField(
        default=45, help_text="With no data for this many days, the status becomes unknown."
    )
    break_in_hours = models.PositiveSmallIntegerField(
        default=0, help_text="How long a new part runs before its own baseline starts."
    )
    obsolete = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Allocation(models.Model):
    component_type = models.ForeignKey(ComponentType, models.PROTECT, related_name="allocations")
    parameter = models.ForeignKey(Parameter, models.PROTECT, related_name="allocations")
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["component_type", "parameter"], name="one_allocation")
        ]

    def __str__(self) -> str:
        return f"{self.parameter} on {self.component_type}"


class Aircraft(Judged):
    registration = models.CharField(max_length=20, unique=True)
    template = models.CharField(max_length=60, blank=True)
    simulated = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)
    assess_from = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["registration"]
        verbose_name_plural = "aircraft"

    def __str__(self) -> str:
        return self.registration


class Component(Judged):
    component_type = models.ForeignKey(ComponentType, models.PROTECT, related_name="components")
    name = models.CharField(max_length=100)
    serial_number = models.CharField(max_length=60, blank=True)
    batch = models.CharField(
        max_length=100, blank=True, help_text="The data set that a unit number belongs to."
    )
    properties = models.JSONField(default=dict, blank=True)  # such as a bearing's geometry
    simulated = models.BooleanField(default=False)
    retired = models.BooleanField(default=False)

    # Where it is now, kept in step with its installations so that lists need no joins.
    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, editable=False, related_name="components"
    )
    position = models.CharField(max_length=40, blank=True, editable=False)

    last_known_status = models.CharField(max_length=8, choices=Status, blank=True, editable=False)
    # False where its aircraft's logs have nothing to judge it by.
    monitored = models.BooleanField(default=True, db_default=True, editable=False)
    healthy_until = models.DateTimeField(null=True, editable=False, db_index=True)
    assess_from = models.FloatField(null=True, editable=False)  # an observation's `order`
    changed_from = models.FloatField(null=True, editable=False)  # since the last replay began
    revision = models.PositiveIntegerField(default=0, editable=False)  # counts changes to its past

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["serial_number", "batch", "component_type"],
                condition=~Q(serial_number=""),
                name="one_serial_number",
                violation_error_message="A component of this type has that serial number already.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Installation(models.Model):
    """Where a component was fitted, and from when to when. Its host may be another component."""

    class Removal(models.TextChoices):
        SCHEDULED = "scheduled"
        UNSCHEDULED = "unscheduled"

    component = models.ForeignKey(Component, models.PROTECT, related_name="installations")
    aircraft = models.ForeignKey(
        Aircraft, models.PROTECT, null=True, blank=True, related_name="installations"
    )
    parent = models.ForeignKey(
        Component, models.PROTECT, null=True, blank=True, related_name="carried"
    )
    position = models.SlugField(max_length=40, db_index=False)
    installed_at = models.DateTimeField(null=True, blank=True)
    removed_at = models.DateTimeField(null=True, blank=True)
    removal = models.CharField(max_length=12, choices=Removal, blank=True)
    failure_confirmed = models.BooleanField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(aircraft=None) ^ Q(parent=None),
                name="one_host",
                violation_error_message="Choose either an aircraft or a component to install on.",
            ),
            models.UniqueConstraint(
                fields=["component"],
                condition=Q(removed_at=None),
                name="one_place_at_a_time",
                violation_error_message="This component is installed already.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.component} on {self.aircraft or self.parent}"


class Bound(models.Model):
    """One version of a bound. A change makes the next version; the edges are never edited."""

    allocation = models.ForeignKey(Allocation, models.PROTECT, related_name="bounds")
    component = models.ForeignKey(
        Component,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="overrides",
        help_text="For this component alone, in place of its type's bound of the same name.",
    )
    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField(default=1, editable=False)
    current = models.BooleanField(default=True, editable=False)

    lower = models.JSONField(default=dict, blank=True)  # zone: edge, in the parameter's unit
    upper = models.JSONField(default=dict, blank=True)
    category_zones = models.JSONField(default=dict, blank=True)  # category: zone
    condition = models.CharField(max_length=300, blank=True)
    seconds = models.FloatField(default=0)
    deadband = models.FloatField(default=0)
    clear_seconds = models.FloatField(default=0)
    escalate_after = models.PositiveSmallIntegerField(default=3)
    escalate_window = models.PositiveSmallIntegerField(default=10)
    source = models.CharField(max_length=500, blank=True)

    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, editable=False, related_name="+"
    )
    confirmed_at = models.DateTimeField(null=True, editable=False)
    manual_revision = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def has_red_line(self) -> bool:
        return Zone.AUTO in (*self.lower, *self.upper, *self.category_zones.values())

    def plain(self) -> bounds.Bound:
        return bounds.Bound(
            name=self.name,
            parameter=self.allocation.parameter.plain(),
            lower=self.lower,
            upper=self.upper,
            category_zones=self.category_zones,
            condition=self.condition,
            seconds=self.seconds,
            deadband=self.deadband,
            clear_seconds=self.clear_seconds,
        )


class BaselineReset(models.Model):
    """From here on, a component's earlier flights no longer say what is normal for it."""

    class Kind(models.TextChoices):
        REPLACEMENT = "replacement"
        REPAIR = "repair"
        ACCEPTED = "accepted", "Accepted as normal"

    component = models.ForeignKey(Component, models.PROTECT, related_name="resets")
    kind = models.CharField(max_length=12, choices=Kind)
    time = models.DateTimeField()
    cycle = models.PositiveIntegerField(null=True, blank=True)  # for rows without dates
    parameters = models.JSONField(default=list, blank=True)  # such as "cht3"; none means all
    note = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["time"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.component}"
