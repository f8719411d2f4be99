from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac
from knox.models import AuthToken


class Role(models.TextChoices):
    ANALYST = "analyst"
    MANAGER = "manager"
    ADMIN = "admin"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(username=username, **fields)
        user.set_password(password)
        user.save()
        return user

    def approved(self) -> models.QuerySet["User"]:
        """Those who can use the site now."""
        return self.filter(is_active=True).exclude(role="")


class User(AbstractBaseUser):
    """A person. They have no role, and see nothing, until an admin approves them."""

    username = models.CharField(
        "user name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    full_name = models.CharField(max_length=150, blank=True)
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=10, choices=Role, blank=True)
    is_active = models.BooleanField("active", default=True)
    registered = models.DateTimeField(default=timezone.now)
    temperature_unit = models.CharField(
        max_length=10, choices=[("degF", "°F"), ("degC", "°C")], default="degF"
    )
    pressure_unit = models.CharField(
        max_length=10, choices=[("psi", "psi"), ("bar", "bar")], default="psi"
    )
    # Raising this ends every session, also if the account is later made active again.
    session_generation = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["username"]
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="username_in_any_case",
                violation_error_message="That user name is taken.",
            )
        ]

    def __str__(self) -> str:
        return self.full_name or self.username

    @property
    def is_approved(self) -> bool:
        return bool(self.role)

    @property
    def has_access(self) -> bool:
        return self.is_active and self.is_approved

    @property
    def preferred_units(self) -> dict[str, str]:
        """The unit that this user reads in place of each stored one, for `diagnostics.units`."""
        return {
            "degF": self.temperature_unit,
            "degC": self.temperature_unit,
            "psi": self.pressure_unit,
            "bar": self.pressure_unit,
        }

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        value = f"{self.password}:{self.session_generation}"
        return salted_hmac("accounts.session", value, secret, algorithm="sha256").hexdigest()


class Token(AuthToken):
    """An API token. Only its hash and its first few characters are stored."""

    name = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return self.name or f"{self.token_key}…"


class AuditEntry(models.Model):
    """One change, with its target's name as it was then."""

    time = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    verb = models.CharField(max_length=100)
    target_type = models.CharField(max_length=100)
    target_id = models.CharField(max_length=128)
    target_name = models.CharField(max_length=200)
    details = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit entries"
        indexes = [models.Index(fields=["target_type", "target_id"])]

    def __str__(self) -> str:
        return f"{self.verb} {self.target_name}"
