"""The cells that several kinds of report have in common."""

from datetime import date

from healthapp import wording
from healthapp.fleet.models import Aircraft, Component
from healthapp.reports.document import Cell

NOTHING = Cell(wording.NOTHING, value="")


def status(name: str) -> Cell:
    return Cell(name.capitalize(), level=wording.STATUS_LEVELS.get(name, "unknown"))


def zone(name: str) -> Cell:
    return Cell(name.capitalize(), level=name)


def number(value: float | None, decimals: int = 0, unit: str = "") -> Cell:
    if value is None:
        return NOTHING
    return Cell(f"{value:,.{decimals}f} {unit}".strip(), value=value)


def count_in(zone: str, count: int) -> Cell:
    return Cell(f"{count:,}", level=zone if count else "", value=count)


def share(part: float, whole: float) -> Cell:
    if not whole:
        return NOTHING
    return Cell(f"{part / whole:.0%}", value=part / whole)


def day(moment: date | None) -> Cell:
    return Cell(wording.day(moment), value=moment) if moment else NOTHING


def aircraft(record: Aircraft | None) -> Cell:
    if record is None:
        return Cell("Not installed")
    return Cell(record.registration, "Simulated" * record.simulated, link=("aircraft", record.pk))


def component(record: Component, with_aircraft: bool = False) -> Cell:
    """With its aircraft, select that too."""
    host = record.aircraft if with_aircraft else None
    notes = [
        record.serial_number and f"S/N {record.serial_number}",
        with_aircraft and record.batch,
        with_aircraft and (record.simulated or (host and host.simulated)) and "Simulated",
    ]
    return Cell(
        f"{host or ''} {record}".strip(),
        ", ".join(str(note) for note in notes if note),
        link=("component", record.pk),
    )
