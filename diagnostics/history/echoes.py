"""One fault should read as one problem, however many methods see it."""

from collections.abc import Sequence

from diagnostics.findings import ZONES, Finding
from diagnostics.flight.echoes import is_cold
from diagnostics.flight.positions import family_of

CYLINDERS = ("cht", "egt")


def news(own: Sequence[Finding], compared: Sequence[Finding]) -> list[Finding]:
    """Those of a point's findings from history that add to what the point shows by itself.

    A reading past a caution line needs no second finding that it is unusual. A dead cylinder
    cools its own head and shifts the others' places, so it stands for those changes too.
    """
    grave = [finding for finding in own if finding.zone != "notify"]
    return [each for each in compared if not any(_tells(finding, each) for finding in grave)]


def _tells(grave: Finding, other: Finding) -> bool:
    if other.kind == "sensor" or ZONES.index(other.zone) > ZONES.index(grave.zone):
        return False
    dead = any(is_cold(grave, family) for family in CYLINDERS)
    if dead and other.zone == "notify" and family_of(other.parameters[0]) in CYLINDERS:
        return True
    return set(other.parameters) <= set(grave.parameters)
