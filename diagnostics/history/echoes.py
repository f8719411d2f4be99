"""One fault should read as one problem, however many methods see it."""

from collections.abc import Sequence

from diagnostics.findings import ZONES, Finding


def news(own: Sequence[Finding], compared: Sequence[Finding]) -> list[Finding]:
    """Those of a point's findings from history that add to what the point shows by itself.

    A reading past a caution line needs no second finding that it is unusual, and a cylinder whose
    exhaust has gone cold needs none on its cold head.
    """
    grave = [finding for finding in own if finding.zone != "notify"]
    return [each for each in compared if not any(_tells(finding, each) for finding in grave)]


def _tells(grave: Finding, other: Finding) -> bool:
    names = set(grave.parameters)
    if grave.unit.startswith("delta_") and (grave.value or 0) < 0 and (other.value or 0) < 0:
        numbers = [name[3:] for name in names if name[:3] in ("cht", "egt")]
        names.update(family + number for family in ("cht", "egt") for number in numbers)
    return names.issuperset(other.parameters) and ZONES.index(other.zone) <= ZONES.index(grave.zone)
