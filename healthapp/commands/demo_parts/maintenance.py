"""The flying school's intervals, meter readings and work."""

from datetime import datetime, timedelta

from django.utils import timezone

from healthapp.accounts.models import User
from healthapp.commands.demo_parts.flights import FLEET
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.installations import install
from healthapp.fleet.models import Aircraft, Component, ComponentType
from healthapp.fleet.saving import add
from healthapp.health.gathering import open_alerts
from healthapp.health.models import Alert
from healthapp.maintenance.actions import record
from healthapp.maintenance.due.store import due_list
from healthapp.maintenance.intervals import add_interval
from healthapp.maintenance.meters.readings import add_reading
from healthapp.maintenance.models import Interval

SOURCE = "Simulated manual, chapter 5"
HOURS_A_DAY = 0.6
REPAIRED = "SIM-04"


def build(manager: User) -> None:
    school = Aircraft.objects.filter(registration__in=FLEET)
    engines = list(Component.objects.filter(aircraft__in=school, position="engine1"))
    intervals = {kind: _intervals(manager, kind) for kind in {e.component_type for e in engines}}
    pumps = add(manager, ComponentType(name="Vacuum pump", code="3710"))
    for number, engine in enumerate(engines):
        oil, annual = intervals[engine.component_type]
        for days_ago in (700, 520, 360, 180, 12):
            hours = _tach(days_ago)
            for meter, reading in (("engine1", hours), ("airframe", hours + 900)):
                add_reading(manager, engine.aircraft, None, meter, _ago(days_ago), hours=reading)
        _work(manager, engine, 345 - 40 * number, annual, "Annual inspection. No defects.")
        _work(manager, engine, (20, 72, 45, 95, 30, 55)[number % 6], oil, "Oil and filter changed.")
        add_reading(manager, None, engine, "", _ago(345 - 40 * number), hours=400 + 290.0 * number)
        _worn_out_pump(manager, engine, pumps, number)
    _repair_in_vain(manager, engines)
    _repair(manager)
    due_list()


def _repair_in_vain(manager: User, engines: list[Component]) -> None:
    """The fault came back afterwards."""
    probe = open_alerts().filter(component__in=engines, kind="sensor").first()
    if probe and probe.last_seen:
        record(
            manager,
            probe.component,
            "repair",
            probe.last_seen - timedelta(days=10),
            description="Probe connector cleaned and reseated.",
            performed_by="Line maintenance",
            work_order="SIM-WO-90",
            alerts=[probe],
        )


def _repair(manager: User) -> None:
    alerts = list(open_alerts().filter(component__aircraft__registration=REPAIRED))
    for alert in alerts[:1]:
        record(
            manager,
            alert.component,
            "repair",
            (alert.last_seen or timezone.now()) + timedelta(days=1),
            description="Alternator field wire found chafed. Repaired and rerouted.",
            performed_by="Line maintenance",
            work_order="SIM-WO-91",
            alerts=[each for each in alerts if each.component == alert.component],
            close_as=Alert.Outcome.FAULT_CONFIRMED,
        )


def _ago(days: float) -> datetime:
    return timezone.now().replace(hour=16, minute=0, second=0, microsecond=0) - timedelta(days)


def _intervals(manager: User, kind: ComponentType) -> tuple[Interval, Interval]:
    common = {"component_type": kind, "source": SOURCE}
    add_interval(manager, name="Overhaul", kind="replacement", hours=2000, meter="engine", **common)
    return (
        add_interval(
            manager,
            name="Oil change",
            kind="servicing",
            hours=50,
            months=4,
            meter="engine",
            **common,
        ),
        add_interval(manager, name="Annual inspection", months=12, **common),
    )


def _tach(days_ago: int) -> float:
    return round(1500 - days_ago * HOURS_A_DAY, 1)


def _work(manager: User, engine: Component, days_ago: int, done: Interval, text: str) -> None:
    record(
        manager,
        engine,
        "inspection",
        _ago(days_ago),
        description=text,
        hours=_tach(days_ago),
        intervals=[done],
        performed_by="Base maintenance",
        work_order=f"SIM-WO-{days_ago}",
    )


def _worn_out_pump(manager: User, engine: Component, pumps: ComponentType, number: int) -> None:
    pump = add_component(
        manager, pumps, "Vacuum pump", serial_number=f"SIM-VP-{number}", simulated=True
    )
    install(
        manager, pump, "vacuum_pump", engine.aircraft, at=_ago(700), until=_ago(100 + 35 * number)
    )
    record(
        manager,
        pump,
        "removal",
        _ago(100 + 35 * number),
        removal="scheduled" if number == 4 else "unscheduled",
        failure_confirmed=(None, True, False, True, False, True)[number % 6],
        description="Removed at its limit." if number == 4 else "Low suction reported.",
        performed_by="Base maintenance",
        work_order=f"SIM-WO-{200 + number}",
    )
    change_component(manager, pump, retired=True)
