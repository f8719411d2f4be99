"""Puts the parts that the other topics made on aircraft, so that the demo is one fleet."""

from datetime import timedelta

from django.utils import timezone

from healthapp.accounts.models import User
from healthapp.commands.demo_parts.flights import LAID_UP
from healthapp.commands.demo_parts.steps import put_away
from healthapp.commands.demo_parts.turbofans import IN_SERVICE
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bounds import bounds_of, confirm_bounds
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.installations import install
from healthapp.fleet.models import Aircraft, Component
from healthapp.maintenance.actions import record

# Each jet's landing gear and gyro, by serial number.
JETS = {"SIM-11": ("LG-202", "LG-101"), "SIM-12": ("LG-201", "LG-104")}
BEARINGS = {"SIM-01": "Alternator bearing A", "SIM-03": "Alternator bearing C"}


def build(manager: User) -> None:
    parts = Component.objects.all()
    engines = iter(parts.filter(batch=IN_SERVICE).order_by("pk"))
    for registration, (gear, gyro) in JETS.items():
        jet = add_aircraft(manager, registration, simulated=True)
        for position, name, part in (
            ("engine1", "Turbofan 1", next(engines)),
            ("engine2", "Turbofan 2", next(engines)),
            ("landing_gear", "Landing gear", parts.get(serial_number=gear)),
            ("gyro", "Laser gyro", parts.get(serial_number=gyro)),
        ):
            change_component(manager, part, name=name)
            install(manager, part, position, jet)
            confirm_bounds(manager, bounds_of(part), "Simulated manual, revision 1")
    for registration, name in BEARINGS.items():
        aircraft = Aircraft.objects.get(registration=registration)
        install(manager, parts.get(name=name), "alternator", aircraft)
    _rob(manager, parts.get(name="Alternator bearing B"), LAID_UP, "SIM-04")
    put_away(manager, parts.filter(name__startswith="Starter bearing"))


def _rob(manager: User, part: Component, giver: str, taker: str) -> None:
    """It comes off one aircraft, to replace a worn one on another."""
    first, second = (Aircraft.objects.get(registration=each) for each in (giver, taker))
    when = timezone.now() - timedelta(days=60)
    install(manager, part, "alternator", first, until=when)
    worn = add_component(manager, part.component_type, "Alternator bearing D", simulated=True)
    install(manager, worn, "alternator", second)
    record(
        manager,
        worn,
        "replacement",
        when + timedelta(hours=2),
        replacement=part,
        removal="unscheduled",
        failure_confirmed=True,
        description=f"Rough when turned by hand. Fitted the one from {giver}.",
        performed_by="Base maintenance",
        work_order="SIM-WO-80",
    )
    change_component(manager, worn, retired=True)
