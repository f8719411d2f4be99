"""Puts the parts that the other topics made on aircraft, so that the demo is one fleet."""

from healthapp.accounts.models import User
from healthapp.commands.demo_parts.turbofans import IN_SERVICE
from healthapp.commands.demo_trials import put_away
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.bounds import bounds_of, confirm_bounds
from healthapp.fleet.components import change_component
from healthapp.fleet.installations import install
from healthapp.fleet.models import Aircraft, Component

ORDER = 47

# Each jet's landing gear and gyro, by serial number.
JETS = {"SIM-11": ("LG-202", "LG-101"), "SIM-12": ("LG-201", "LG-104")}
BEARINGS = {
    "SIM-01": "Alternator bearing A",
    "SIM-04": "Alternator bearing B",
    "SIM-03": "Alternator bearing C",
}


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
    put_away(manager, parts.filter(name__startswith="Starter bearing"))
