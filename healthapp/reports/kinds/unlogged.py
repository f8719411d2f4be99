"""Hours that a meter shows and no log holds."""

from itertools import pairwise

import numpy as np

from diagnostics.flight.positions import is_engine
from diagnostics.reliability.usage import Spells
from healthapp.maintenance.meters.loading import Meters
from healthapp.maintenance.meters.meter import Meter


def spells_of(meter: Meter) -> Spells:
    """Between each reading and the next."""
    uses = ((a.time, b.time, meter.between(a.time, b.time)) for a, b in pairwise(meter.marks))
    spells = [
        (start, end, use.without_logs)
        for start, end, use in uses
        if use and use.without_logs and start < end
    ]
    return np.reshape(spells, (-1, 3))


def meter_for(meters: Meters, aircraft_id: int, position: str = "airframe") -> Meter:
    """Its own, unless another has been read for longer: often only one meter is written down."""
    names = [position, "airframe"] if is_engine(position) else ["airframe", "engine1"]
    found = (meters.get(aircraft_id, name, "hours") for name in names)
    return max(found, key=lambda m: m.marks[-1].time - m.marks[0].time if m.marks else 0)
