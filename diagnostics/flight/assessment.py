"""All that one flight shows by itself, for each component."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from diagnostics.bounds import Bound, Check, Parameter
from diagnostics.findings import Finding
from diagnostics.flight.activity import usage
from diagnostics.flight.key_values import key_values
from diagnostics.flight.limits import judge
from diagnostics.flight.recording import Recording
from diagnostics.flight.view import view
from diagnostics.history.profile import flight_profile
from diagnostics.samples import Samples


@dataclass(frozen=True)
class FlightAssessment:
    findings: list[Finding]
    checks: list[Check]
    values: dict[str, float]
    profile: dict[str, Any]
    hours: float
    cycles: int  # an engine's starts, and any other component's landings
    suspect: dict[str, list[tuple[float, float]]]


def assess_flight(
    samples: Samples | Recording, judged: Mapping[str, tuple[Sequence[Parameter], Sequence[Bound]]]
) -> dict[str, FlightAssessment]:
    """Assesses the component in each position, by its parameters and bounds."""
    recording = samples if isinstance(samples, Recording) else Recording(samples)
    return {
        position: _assess(recording, position, parameters, bounds)
        for position, (parameters, bounds) in judged.items()
    }


def _assess(
    recording: Recording, position: str, parameters: Sequence[Parameter], bounds: Sequence[Bound]
) -> FlightAssessment:
    seen = view(recording, position, parameters)
    verdicts = [judge(seen, bound) for bound in bounds]
    hours, cycles = usage(recording, position)
    return FlightAssessment(
        findings=[finding for findings, _ in verdicts for finding in findings],
        checks=[check for _, check in verdicts],
        values=key_values(seen, parameters),
        profile=flight_profile(seen),
        hours=hours,
        cycles=cycles,
        suspect=seen.suspect,
    )
