"""Judges each new point of a component by the points before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from diagnostics.bounds import Bound, Check, Parameter
from diagnostics.findings import Finding
from diagnostics.history.fleet import FleetSnapshot
from diagnostics.history.points import Point, Reset


@dataclass(frozen=True)
class HistoryAssessment:
    """`flagged` and `memory` are stored with the point, and come back in it."""

    findings: list[Finding]
    checks: list[Check]
    flagged: frozenset[str]
    memory: dict[str, Any] = field(default_factory=dict)


def assess_history(
    earlier: Sequence[Point],
    new: Sequence[Point],
    parameters: Sequence[Parameter],
    bounds: Sequence[Bound],
    resets: Sequence[Reset] = (),
    fleet: FleetSnapshot | None = None,
) -> list[HistoryAssessment]:
    """One assessment for each new point, from the points before it alone."""
    checks = [Check(rule, False, True, "Not compared yet.") for rule in ("deviation", "trend")]
    return [HistoryAssessment([], checks, point.flagged) for point in new]
