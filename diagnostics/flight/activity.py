"""Whether a recording is a flight, and what it adds to the hours and cycles."""

from dataclasses import dataclass
from typing import Literal

from diagnostics.flight.clock import runs
from diagnostics.flight.positions import is_engine
from diagnostics.flight.recording import Recording
from diagnostics.samples import Samples


@dataclass(frozen=True)
class Activity:
    kind: Literal["flight", "ground_run", "power_on"]
    running_hours: float
    airborne_hours: float
    landings: int


def classify(samples: Samples | Recording) -> Activity:
    recording = samples if isinstance(samples, Recording) else Recording(samples)
    clock = recording.clock
    states = recording.any_engine | recording.phases.states
    running, airborne = (
        clock.seconds(states[word]) / 3600 if word in states else 0.0
        for word in ("running", "airborne")
    )
    if airborne:
        return Activity("flight", running or airborne, airborne, recording.phases.landings)
    if running:
        return Activity("ground_run", running, 0.0, 0)
    if "running" in states or "airborne" in states or not len(clock):
        return Activity("power_on", 0.0, 0.0, 0)
    # Nothing tells what the aircraft did. Such a table is judged, not set aside.
    return Activity("ground_run", 0.0, 0.0, 0)


def usage(recording: Recording, position: str) -> tuple[float, int]:
    """Hours and cycles: an engine's running time and starts, else flight time and landings."""
    if not is_engine(position):
        activity = classify(recording)
        return activity.airborne_hours, activity.landings
    running = recording.engines.get(position, {}).get("running")
    if running is None:
        return 0.0, 0
    starts, _ = runs(recording.clock.tidy(running, bridge=20.0))
    return recording.clock.seconds(running) / 3600, len(starts)
