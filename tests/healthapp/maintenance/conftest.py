from datetime import timedelta
from itertools import count

import pytest
from django.utils import timezone

from healthapp.fleet import bounds, component_types, components, installations, parameters
from healthapp.fleet.aircraft import add_aircraft
from healthapp.maintenance.due.store import due_list
from healthapp.recordings.models import File, Recording, Upload
from healthapp.recordings.typed_readings import type_readings


class Shop:
    """Pumps on bare aircraft. A pump's wear is notify above 10, alarm above 20, auto above 30."""

    def __init__(self, run_jobs):
        self.run_jobs, self.numbers, self.now = run_jobs, count(1), timezone.now()
        self.type = component_types.add_type(None, "Pump")
        for name in ("wear", "noise"):
            allocation = component_types.allocate(
                None, self.type, parameters.add_parameter(None, name)
            )
            bounds.set_bound(None, allocation, name, upper={"notify": 10, "alarm": 20, "auto": 30})
        self.aircraft = self.add_aircraft()
        self.pump = self.add_pump(self.aircraft)

    def ago(self, days):
        return self.now - timedelta(days=days)

    def day(self, days_from_now):
        return self.ago(-days_from_now).date()

    def add_aircraft(self):
        return add_aircraft(None, f"N{next(self.numbers)}")

    def add_pump(self, aircraft=None, position="engine1", parent=None):
        serial = f"P-{next(self.numbers)}"
        pump = components.add_component(None, self.type, "Pump", serial_number=serial)
        if aircraft or parent:
            installations.install(None, pump, position, aircraft, parent)
        return pump

    def wear(self, value, days_ago, pump=None, name="wear"):
        """Returns the pump's latest alert."""
        pump = pump or self.pump
        type_readings(None, pump, {name: value}, time=self.ago(days_ago))
        self.run_jobs()
        return pump.alerts.first()

    def log(self, days_ago, hours, aircraft=None, landings=1, **meters):
        """A flight as the import leaves it. `engine1_hours=` is a reading in its header."""
        file = File.objects.create(upload=Upload.objects.create(), name="log.csv", size=1)
        return Recording.objects.create(
            file=file,
            aircraft=aircraft or self.aircraft,
            kind="flight",
            start=self.ago(days_ago),
            time=self.ago(days_ago),
            running_hours=hours,
            landings=landings,
            meters={name.replace("_", "."): value for name, value in meters.items()},
            assessed=True,
        )

    def due(self, work="Oil", pump=None):
        return due_list().get(component=pump or self.pump, work=work)


@pytest.fixture
def shop(db, run_jobs):
    return Shop(run_jobs)
