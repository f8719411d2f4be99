"""A charging system that drops out: at power, a bus falls to its battery's own voltage."""

import numpy as np

from diagnostics.catalogue import label
from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import quantile
from diagnostics.flight.view import View
from diagnostics.flight.wording import duration, times
from diagnostics.units import quantity

RULE = "charging_dropout"
# For a 14 V system, and twice as much for 28 V.
BATTERY_VOLTS = 13.0
LEAST_FALL = 0.8
SHORTEST = 15.0  # seconds; a gear or flap motor pulls the bus down for less
FLICKER_SECONDS, FLICKERS = 3.0, 6


def find_charging_dropout(view: View) -> list[Finding] | None:
    """None where no bus was recorded in flight. At idle an alternator may rightly fall behind."""
    driven = view.state("airborne") & view.state("at_power")
    names = view.family("voltage")
    if not names or not driven.any():
        return None
    scale = 2 if view.state("system_28v").any() else 1
    dropped = {}
    for name in names:
        values = view.columns[name]
        usual = quantile(values[view.state("running")], 0.9)
        low = driven & (values < min(BATTERY_VOLTS * scale, usual - LEAST_FALL * scale))
        if usual > BATTERY_VOLTS * scale and low.any():
            lengths = view.clock.lengths(*view.clock.stretches(low, least=FLICKER_SECONDS))
            if len(lengths) >= FLICKERS or (lengths >= SHORTEST).any():
                dropped[name] = (view.clock.seconds(low), usual, low)
    if not dropped:
        return []
    name = max(dropped, key=lambda each: dropped[each][0])
    seconds, usual, low = dropped[name]
    level = quantile(view.columns[name][low])
    count = len(view.clock.spans(low, bridge=10.0))
    return [
        Finding(
            kind="deviation",
            rule=RULE,
            zone="notify",
            parameters=tuple(dropped),
            message=(
                f"The charging system dropped out {times(count)} with the engine at power. "
                f"{label(name)} fell from {quantity(usual, 'volt')} to {quantity(level, 'volt')}, "
                f"no more than the battery gives, for {duration(seconds)}."
            ),
            offset=float(view.time[np.argmax(low)]),
            seconds=seconds,
            value=level,
            unit="volt",
            causes=causes_for(name, "dropout"),
        )
    ]
