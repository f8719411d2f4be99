"""An engine that stops, or only windmills, while the aircraft flies on."""

import numpy as np

from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import Mask, runs
from diagnostics.flight.engine_states import RUNNING_ABOVE
from diagnostics.flight.phases import FLYING_KNOTS
from diagnostics.flight.view import View
from diagnostics.flight.wording import duration, times

RULE = "engine_stoppage"
AIRCRAFT_SPEEDS = ("airspeed", "ground_speed")
SHORTEST = 15.0  # seconds
# Some tachometers read a few hundred rpm at a slow idle, so a piston engine must read less.
STOPPED_BELOW = {"ng": RUNNING_ABOVE["ng"], "n2": RUNNING_ABOVE["n2"], "rpm": 100.0}
OPEN_THROTTLE = 20.0  # inHg
COOLING_SECONDS = 20.0
SOARING_SECONDS = 300.0
SOARING_SINK = 300.0  # ft/min; an aeroplane without power sinks about twice as fast


def find_stoppage(view: View) -> list[Finding] | None:
    """None without a speed of the aircraft and one of the engine."""
    speed = next((view.columns[name] for name in AIRCRAFT_SPEEDS if name in view.columns), None)
    shaft = next((name for name in STOPPED_BELOW if name in view.columns), None)
    if speed is None or shaft is None:
        return None
    flying = view.state("airborne") & (speed > FLYING_KNOTS)
    stopped = flying & _is_out(view, shaft) & np.logical_or.accumulate(view.state("at_power"))
    stopped = view.clock.tidy(stopped, bridge=3.0, least=SHORTEST)
    for start, end in zip(*runs(stopped), strict=True):
        if _is_soaring(view, start, end):
            stopped[start:end] = False
    spans = view.clock.spans(stopped)
    if not spans:
        return []
    seconds = sum(length for _, length in spans)
    message = f"The engine stopped in flight {times(len(spans))}, for {duration(seconds)}."
    if view.engines > 1:
        message += " Ask the pilot whether it was shut down for training."
    return [
        Finding(
            kind="deviation",
            rule=RULE,
            zone="notify" if view.engines > 1 else "alarm",
            parameters=(shaft,),
            message=message,
            offset=spans[0][0],
            seconds=seconds,
            causes=causes_for(shaft, "stopped"),
        )
    ]


def _is_soaring(view: View, start: int, end: int) -> bool:
    """A motor glider's pilot throttles back, stops the engine, and then stays up for minutes."""
    if view.engines > 1 or "altitude" not in view.columns:
        return False
    seconds = view.time[end - 1] - view.time[start]
    lost = view.columns["altitude"][start] - view.columns["altitude"][end - 1]
    before = slice(view.clock.earlier(COOLING_SECONDS)[start], start)
    return bool(
        seconds >= SOARING_SECONDS
        and 60 * lost / seconds < SOARING_SINK
        and not view.state("at_power")[before].any()
    )


def _is_out(view: View, shaft: str) -> Mask:
    """Stopped, and not burning; or cold although it has no fuel or an open throttle.

    An idle descent cools the exhaust too, and a diesel's needs no fuel. Where the oil temperature
    has gone with the rest, it is the engine's data that stopped.
    """
    unknown = np.full(len(view.clock), np.nan)
    exhaust, flow, manifold = (
        unknown if (values := view.reading(name)) is None else values
        for name in ("egt", "fuel_flow", "manifold_pressure")
    )
    burning = (flow > RUNNING_ABOVE["fuel_flow"]) & ~(exhaust < RUNNING_ABOVE["exhaust"])
    out = (view.columns[shaft] < STOPPED_BELOW[shaft]) & ~burning
    if shaft == "rpm":
        out &= ~(view.columns.get("oil_pressure", unknown) > RUNNING_ABOVE["oil_pressure"])
        starved = (flow < RUNNING_ABOVE["fuel_flow"]) | (manifold > OPEN_THROTTLE)
        out |= (exhaust < RUNNING_ABOVE["exhaust"]) & starved
    if "oil_temperature" in view.columns:
        out &= ~np.isnan(view.columns["oil_temperature"])
    return np.asarray(out)
