"""All that one flight shows by itself, for each component."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from diagnostics.bounds import Bound, Check, Parameter
from diagnostics.findings import Finding
from diagnostics.flight.activity import usage
from diagnostics.flight.echoes import dead_cylinders, without_echoes
from diagnostics.flight.key_values import key_values
from diagnostics.flight.limits import judge
from diagnostics.flight.patterns import charging, oil, stoppage, valve
from diagnostics.flight.positions import family_of, is_engine
from diagnostics.flight.recording import Recording
from diagnostics.flight.screening import messages
from diagnostics.flight.view import View, view
from diagnostics.history.profile import flight_profile
from diagnostics.samples import Samples

# By rule: the families that each pattern is about, its finder, and what it needs.
PATTERNS = {
    valve.RULE: (
        {"egt"},
        valve.find_valve_oscillation,
        "three EGTs, sampled every 12 s or less, and five minutes at power",
    ),
    oil.RULE: ({"oil_pressure"}, oil.find_oil_pressure_loss, "oil pressure at power"),
    charging.RULE: ({"voltage"}, charging.find_charging_dropout, "a bus voltage in flight"),
    stoppage.RULE: (set(stoppage.STOPPED_BELOW), stoppage.find_stoppage, "the engine's speed"),
}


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
    limits = [finding for findings, _ in verdicts for finding in findings]
    judged = {name for each in parameters for line in seen.series(each) for name in line.about}
    patterns, pattern_checks = _patterns(seen, judged)
    explained = {name for each in limits for name in each.parameters}
    explained |= {f"cht{number}" for number in dead_cylinders(limits)}
    sensors = messages.sensor_findings(seen, judged, explained)
    sensors += messages.silent_cylinder_probes(seen, judged)
    hours, cycles = usage(recording, position)
    return FlightAssessment(
        findings=without_echoes(limits + patterns + sensors),
        checks=[check for _, check in verdicts] + pattern_checks + _sensor_checks(seen, judged),
        values=key_values(seen, parameters),
        profile=flight_profile(seen),
        hours=hours,
        cycles=cycles,
        suspect=seen.suspect,
    )


def _patterns(seen: View, judged: set[str]) -> tuple[list[Finding], list[Check]]:
    findings, checks = [], []
    families = {family_of(name) for name in judged}
    if not seen.columns.keys() & stoppage.AIRCRAFT_SPEEDS:  # an engine monitor by itself
        families -= stoppage.STOPPED_BELOW.keys()
    for rule, (about, find, needs) in PATTERNS.items():
        if about & families:
            found = find(seen)
            findings += found or []
            checks.append(
                Check(
                    rule, found is not None, True, "" if found is not None else f"It needs {needs}."
                )
            )
    return findings, checks


def _sensor_checks(seen: View, judged: set[str]) -> list[Check]:
    """A sensor alert can close by itself only after flights on which its probe was screened."""
    if not is_engine(seen.position) or not judged:
        return []
    ran = bool(seen.state("settled").any())
    return [Check(messages.RULE, ran, True, "" if ran else "The engine did not run.")]
