"""A flight boiled down to what later flights are compared with."""

from typing import Any


def flight_profile(view: Any) -> dict[str, Any]:
    return {}
