"""Where an aircraft's meters stand, and how much of their advance the logs account for."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from diagnostics.flight.positions import is_engine
from healthapp.fleet.models import Component
from healthapp.maintenance.due.by_interval import Counter
from healthapp.maintenance.meters.loading import Meters
from healthapp.maintenance.meters.meter import QUANTITIES
from healthapp.maintenance.models import METERS, OWN_METER, Interval
from healthapp.maintenance.places import Places


@dataclass(frozen=True)
class MeterState:
    meter: str
    quantity: str
    reading: float
    read_at: datetime
    typed: bool  # or else from a file's header
    estimate: float  # the reading, and what was logged since
    first_read_at: datetime
    advance: float  # from the first reading to the last
    logged: float  # in that time
    without_logs: float
    daily_use: float

    @property
    def name(self) -> str:
        return f"{METERS[self.meter]} {self.quantity}"


def meters_of(aircraft_id: int) -> list[MeterState]:
    """Those that have a reading."""
    meters, states = Meters([aircraft_id]), []
    for name in (name for name in METERS if name != OWN_METER):
        for quantity in QUANTITIES:
            meter = meters.get(aircraft_id, name, quantity)
            if not meter.marks:
                continue
            first, last = meter.marks[0], meter.marks[-1]
            use = meter.between(first.time, last.time)
            assert use is not None
            states.append(
                MeterState(
                    meter=name,
                    quantity=quantity,
                    reading=last.value,
                    read_at=datetime.fromtimestamp(last.time, UTC),
                    typed=last.source == "typed",
                    estimate=round(last.value + meter.logged(last.time, math.inf), 2),
                    first_read_at=datetime.fromtimestamp(first.time, UTC),
                    advance=round(use.amount, 2),
                    logged=round(use.logged, 2),
                    without_logs=round(use.without_logs, 2),
                    daily_use=round(meter.daily_use(), 3),
                )
            )
    return states


def total_since_new(component: Component) -> str:
    """Such as "1,410.2 h, 900 cycles", as far as it is known."""
    if not component.meter_readings.exists():
        return ""
    places = Places([component.pk])
    stays = list(places.stays(component.pk))
    meters = Meters({stay.aircraft_id for stay in stays}, [component.pk])
    on_an_engine = any(is_engine(stay.position) for stay in stays)
    kind = Interval.Meter.ENGINE if on_an_engine else Interval.Meter.AIRFRAME
    counter = Counter(component.pk, places, meters)
    spelt = {"hours": "{:,.1f} h", "cycles": "{:,.0f} cycles"}
    return ", ".join(
        f"{'' if use.complete else 'at least '}{spelt[quantity].format(use.amount)}"
        for quantity in QUANTITIES
        if (use := counter.since_new(kind, quantity))
    )
