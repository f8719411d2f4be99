"""Checks of a password that count towards the lockout."""

import unicodedata
from typing import Any

from django.conf import settings
from django.contrib.auth import authenticate
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse

from healthapp.accounts.models import User
from healthapp.accounts.rates import too_many_attempts


def folded(name: str) -> str:
    """Names match in any letter case, so each spelling must not get attempts of its own."""
    return unicodedata.normalize("NFKC", name).strip().upper().lower()[:255]


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    return folded((credentials or request.POST).get("username") or "")


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    if request.path.startswith("/api/"):
        detail = f"Too many wrong passwords. Try again in {seconds // 60} minutes."
        return JsonResponse({"detail": detail}, status=429, headers={"Retry-After": str(seconds)})
    return too_many_attempts(request, seconds)


def check_login(request: HttpRequest, username: str, password: str) -> User:
    user = authenticate(request, username=username, password=password)
    if not isinstance(user, User):
        raise ValidationError("That user name and password do not match an active account.")
    if not user.is_approved:
        raise ValidationError("Your account is waiting for an admin to approve it.")
    return user


def check_own_password(request: HttpRequest, user: User, password: str) -> None:
    if not password:
        raise ValidationError({"current_password": "Give your current password."})
    if authenticate(request, username=user.username, password=password) != user:
        raise ValidationError({"current_password": "That is not your current password."})
