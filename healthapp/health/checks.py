"""Checks as an observation stores them."""

from typing import Any

from diagnostics.bounds import Check
from healthapp.recordings.models import Observation


def stored_check(check: Check) -> dict[str, Any]:
    """Leaves out what is empty. `Check(**stored)` gives it back."""
    return {name: value for name, value in vars(check).items() if value not in ("", {})}


def checks_of(observation: Observation) -> list[Check]:
    """Deviation and trend are among them only where they could not be evaluated."""
    return [Check(**each) for each in (*observation.detail.get("checks", []), *observation.checks)]
