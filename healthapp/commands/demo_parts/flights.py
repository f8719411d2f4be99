"""A small flying school, with a few faults that develop over its last weeks."""

import io
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import cycle

from django.utils import timezone

from diagnostics.simulation.faults import Fault
from diagnostics.simulation.flight_plans import Lesson
from diagnostics.simulation.flights import simulate_log
from healthapp.accounts.models import User
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bounds import bounds_of, confirm_bounds
from healthapp.fleet.components import change_component
from healthapp.recordings.uploads import start_upload

FLIGHTS = 20
LAID_UP = "SIM-07"
DAYS_BETWEEN_FLIGHTS = 4
LESSONS: tuple[Lesson, ...] = ("cross_country", "manoeuvres", "cross_country", "circuits")


def _failing_cylinder(left: int) -> list[Fault]:
    if left == 0:
        return [Fault("dead_cylinder", cylinder=2, onset=0.6)]
    return [Fault("high_egt", 150 - 25 * left, cylinder=2)] if left <= 3 else []


def _falling_oil_pressure(left: int) -> list[Fault]:
    return [Fault("low_oil_pressure", 1.7 * (12 - left))] if left < 12 else []


# registration: its template, and its faults by the number of flights still to come
FLEET: dict[str, tuple[str, Callable[[int], list[Fault]]]] = {
    "SIM-01": ("cessna-172s", _failing_cylinder),
    "SIM-02": ("cessna-172s", _falling_oil_pressure),
    "SIM-03": ("cessna-172s", lambda left: [Fault("jumping_probe")] if left in (0, 2, 5) else []),
    "SIM-04": ("cessna-172s", lambda left: [Fault("charging_dropout")] if left == 8 else []),
    "SIM-05": ("cirrus-sr22", lambda left: [Fault("valve_oscillation", 35, 5)] if left < 3 else []),
    "SIM-06": ("cirrus-sr22t", lambda left: [Fault("overheat", 475, 3)] if left == 1 else []),
}


def simulated_logs(registration: str, flights: int = FLIGHTS) -> Iterator[tuple[str, bytes]]:
    """The names and contents of an aircraft's latest logs, from yesterday's backwards."""
    template, faults = FLEET[registration]
    number = list(FLEET).index(registration)
    yesterday = (timezone.now() - timedelta(days=1)).replace(hour=9, second=0, microsecond=0)
    for left, lesson in zip(range(flights), cycle(LESSONS)):
        start = yesterday - timedelta(days=left * DAYS_BETWEEN_FLIGHTS, hours=-number)
        seed = number * FLIGHTS + left
        log = simulate_log(
            template, start, seed, faults(left), aircraft=registration, lesson=lesson
        )
        yield _file_name(start), log


def build(manager: User) -> None:
    for number, (registration, (template, _)) in enumerate(FLEET.items()):
        aircraft = add_aircraft(manager, registration, template, simulated=True)
        for component in aircraft.components.all():
            change_component(manager, component, serial_number=f"SIM-{1000 + component.pk}")
            if number == 0:
                confirm_bounds(manager, bounds_of(component), "Simulated manual, revision 1")
        logs = [(name, io.BytesIO(log)) for name, log in simulated_logs(registration)]
        start_upload(manager, logs, aircraft=aircraft, simulated=True)
    _add_laid_up(manager, LAID_UP, "cessna-172s")


def _add_laid_up(manager: User, registration: str, template: str) -> None:
    """Its last flight is too old to say anything about it now."""
    aircraft = add_aircraft(manager, registration, template, simulated=True)
    start = timezone.now().replace(hour=9, second=0, microsecond=0) - timedelta(days=70)
    log = io.BytesIO(simulate_log(template, start, 0, aircraft=registration))
    start_upload(manager, [(_file_name(start), log)], aircraft=aircraft, simulated=True)


def _file_name(start: datetime) -> str:
    return f"log_{start:%y%m%d_%H%M%S}_SIM.csv"
