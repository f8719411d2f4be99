"""How a page or an endpoint says who may use it. One that says nothing is closed to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser

from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows

View = TypeVar("View")

READING = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Access:
    """The right to read and the right to change. None asks for no right, and no login."""

    read: Right | None
    write: Right | None

    def right_for(self, method: str | None) -> Right | None:
        return self.read if method in READING else self.write

    def admits(self, user: User | AnonymousUser, method: str | None) -> bool:
        right = self.right_for(method)
        return right is None or allows(user, right)

    def refusal(self, method: str | None) -> str:
        right = self.right_for(method)
        return f"Your role may not {right.value}." if right else ""

    def __call__(self, view: View) -> View:
        setattr(view, "access", self)  # noqa: B010 - a view of any type
        return view


def requires(right: Right, *, write: Right | None = None) -> Callable[[View], View]:
    """Decorates a view function, a view class, or one action of a viewset.

    `write` is the right for POST, PUT, PATCH and DELETE, where it differs.
    """
    return Access(right, write or right)


public = Access(None, None)


def declared_access(*candidates: Any) -> Access | None:
    """The access that the first of these to declare one has declared."""
    for candidate in candidates:
        if isinstance(access := getattr(candidate, "access", None), Access):
            return access
    return None
