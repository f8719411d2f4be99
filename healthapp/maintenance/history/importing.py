"""Adds what a history spreadsheet holds and the fleet lacks."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from diagnostics.flight.positions import is_engine
from healthapp.accounts.models import User
from healthapp.fleet import installations
from healthapp.fleet.aircraft import find_aircraft
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.models import Aircraft, Component, ComponentType, Installation
from healthapp.maintenance import actions
from healthapp.maintenance.history.sheet import COLUMNS, Row
from healthapp.maintenance.intervals import intervals_of
from healthapp.maintenance.meters.readings import add_reading
from healthapp.maintenance.models import Action, Interval, Reading
from healthapp.recordings.row_values import Step
from healthapp.wording import counted

MOST_MESSAGES = 50


@dataclass
class Imported:
    """How many were new."""

    components: int = 0
    installations: int = 0
    readings: int = 0
    actions: int = 0
    unread_columns: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "component": self.components,
            "installation": self.installations,
            "reading": self.readings,
            "work record": self.actions,
        }
        added = ", ".join(counted(n, word) for word, n in counts.items() if n)
        unread = ", ".join(self.unread_columns)[:300]
        said = f"Added {added}." if added else "All of it was here already."
        return f"{said} These columns were not read: {unread}." if unread else said


@transaction.atomic
def import_whole(user: User | None, rows: Sequence[Row], unread: list[str]) -> Imported:
    """All of them, or nothing."""
    added, problems = import_rows(user, rows, unread, transaction.atomic)
    if problems:
        raise ValidationError(problems)
    return added


def import_rows(
    user: User | None, rows: Sequence[Row], unread: list[str], transact: Step
) -> tuple[Imported, list[str]]:
    """What was added, and the faults. A row stops at its first fault, and the others go on."""
    job = _Import(user, Imported(unread_columns=unread), transact)
    job.each(sorted(rows, key=lambda row: not row.component_type), job.find_component)
    placed = [row for row in rows if row.line in job.parts and (row.aircraft or row.removed)]
    # First those that are there already, whose dates may make room for the others.
    job.each(sorted(placed, key=lambda row: not job.is_installed(row)), job.place)
    job.each(rows, job.give_readings)
    job.each(sorted((row for row in rows if row.time), key=lambda row: row.time or 0), job.work)
    return job.added, job.messages()


class _Import:
    def __init__(self, user: User | None, added: Imported, transact: Step) -> None:
        self.user, self.added, self.transact = user, added, transact
        self.parts: dict[int, Component] = {}  # by line
        self.fleet: dict[str, Aircraft | None] = {}
        self.problems: dict[int, str] = {}

    def each(self, rows: Sequence[Row], step: Callable[[Row], None]) -> None:
        for row in rows:
            if row.line not in self.problems:
                try:
                    with self.transact():
                        step(row)
                except ValidationError as error:
                    self.problems[row.line] = _in_words(error)

    def messages(self) -> list[str]:
        said = [f"Line {line}: {text}" for line, text in sorted(self.problems.items())]
        more = len(said) - MOST_MESSAGES
        return said[:MOST_MESSAGES] + [f"{more:,} more rows have faults."] * (more > 0)

    def find_component(self, row: Row) -> None:
        _check_whole(row)
        if row.aircraft:
            self._aircraft(row)  # so that a mistyped one adds no component
        known = Component.objects.filter(serial_number__iexact=row.serial_number, batch="")
        kind = _type_named(row.component_type) if row.component_type else None
        found = list(known.filter(component_type=kind) if kind else known)
        if len(found) > 1:
            raise ValidationError(f"Several parts have the number {row.serial_number}. Give Type.")
        self.parts[row.line] = found[0] if found else self._add_component(row, kind)

    def _add_component(self, row: Row, kind: ComponentType | None) -> Component:
        """A part that a template installed, with no serial number yet, is taken to be this one."""
        self.added.components += 1
        if row.aircraft and not row.removed:
            unnumbered = self._aircraft(row).components.filter(serial_number="")
            alike = unnumbered.filter(component_type=kind) if kind else unnumbered
            if row.position and (there := alike.filter(position=_position(row)).first()):
                names = {"serial_number": row.serial_number, "name": row.name or there.name}
                change_component(self.user, there, **names)
                return there
        if kind is None:
            raise ValidationError(f"No component has the number {row.serial_number}. Give Type.")
        return add_component(
            self.user, kind, row.name or kind.name, serial_number=row.serial_number
        )

    def is_installed(self, row: Row) -> bool:
        return self.parts[row.line].installations.filter(removed_at=None).exists()

    def place(self, row: Row) -> None:
        part = self.parts[row.line]
        stay = self._stay(row, part)
        if stay is None and row.position and row.aircraft:
            aircraft, period = self._aircraft(row), (row.installed, row.removed)
            stay = installations.install(self.user, part, _position(row), aircraft, None, *period)
            self.added.installations += 1
        elif stay is None and (row.installed or row.removed):
            raise ValidationError("Give the Aircraft and the Position that it was in.")
        elif stay and row.installed and stay.installed_at is None:
            installations.change_installation(self.user, stay, installed_at=row.installed)
        if stay and row.removed and not stay.ended_by.exists():
            if stay.removed_at:
                installations.change_installation(self.user, stay, removed_at=row.removed)
            why = {"removal": row.removal, "failure_confirmed": row.failure_confirmed}
            told = {} if row.kind else _told(row)
            self._record(row, Action.Kind.REMOVAL, row.removed, **why, **told)

    def _stay(self, row: Row, part: Component) -> Installation | None:
        """The installation that the row speaks of, if it is known already."""
        stays = part.installations.all()
        if row.aircraft:
            stays = stays.filter(aircraft=self._aircraft(row))
        if row.position:
            stays = stays.filter(position=_position(row))
        for stay in stays.reverse():
            pairs = [(stay.installed_at, row.installed), (stay.removed_at, row.removed)]
            agree = all(not (a and b) or a.date() == b.date() for a, b in pairs)
            began, ended = stay.installed_at, stay.removed_at
            apart = (ended and row.installed and ended < row.installed) or (
                began and row.removed and row.removed < began
            )
            if agree and not apart:
                return stay
        return None

    def give_readings(self, row: Row) -> None:
        part = self.parts[row.line]
        self._read(row.installed, row.hours_installed, row.cycles_installed, component=part)
        latest = row.time or row.removed
        self._read(latest, row.hours_since_new, row.cycles_since_new, component=part)
        if row.installed and not latest:
            meter = _position(row) if is_engine(_position(row)) else "airframe"
            self._read(
                row.installed, row.hours, row.cycles, aircraft=self._aircraft(row), meter=meter
            )

    def _read(self, time: datetime | None, hours: Any, cycles: Any, **owner: Any) -> None:
        """With no time it holds now, and is known again by its figures."""
        reading = {"hours": hours, "cycles": cycles, **owner, **({"time": time} if time else {})}
        if (hours, cycles) != (None, None) and not Reading.objects.filter(**reading).exists():
            add_reading(self.user, **reading)
            self.added.readings += 1

    def work(self, row: Row) -> None:
        assert row.time is not None
        done = _intervals_named(row.intervals, self.parts[row.line])
        self._record(row, row.kind, row.time, intervals=done, **_told(row))

    def _record(self, row: Row, kind: str, time: datetime, **fields: Any) -> None:
        """The key stays as it is when the entry is corrected or voided, so neither is undone."""
        part = self.parts[row.line]
        identity = (part.pk, str(kind), time.timestamp(), row.work_order, row.description)
        key = hashlib.sha256(repr((*identity, row.intervals)).casefold().encode()).hexdigest()
        if not Action.objects.filter(import_key=key).exists():
            actions.record(self.user, part, kind, time, import_key=key, **fields)
            self.added.actions += 1

    def _aircraft(self, row: Row) -> Aircraft:
        if row.aircraft not in self.fleet:
            self.fleet[row.aircraft] = find_aircraft(row.aircraft)
        if aircraft := self.fleet[row.aircraft]:
            return aircraft
        raise ValidationError(f"Aircraft “{row.aircraft[:40]}” is not in the fleet. Add it first.")


def _check_whole(row: Row) -> None:
    if not row.serial_number:
        raise ValidationError("It has no serial number.")
    if bool(row.kind) != bool(row.time):
        raise ValidationError("Give both Work (inspection or repair) and its Date.")
    if not row.removed and (row.removal or row.failure_confirmed is not None):
        raise ValidationError("Give the date on which it was Removed.")
    if not (row.kind or row.removed or row.installed) and (row.hours, row.cycles) != (None, None):
        raise ValidationError(
            "Hours and Cycles are the meter's at the work, removal or installation. "
            "For the part's total, use Hours since new."
        )
    if not row.installed and (row.hours_installed, row.cycles_installed) != (None, None):
        raise ValidationError("Give the date on which it was Installed.")
    if row.intervals and not row.kind:
        raise ValidationError("Give the Work that did this interval, and its Date.")
    if (row.installed or row.position) and not row.aircraft:
        raise ValidationError("Give the Aircraft that it was on.")


def _told(row: Row) -> dict[str, Any]:
    names = ("hours", "cycles", "performed_by", "work_order", "description")
    return {name: getattr(row, name) for name in names}


def _position(row: Row) -> str:
    """“Engine 1” is engine1, and “Left magneto” is left_magneto."""
    return re.sub(r"\s+", "_", re.sub(r"\s+(?=\d+$)", "", row.position.lower()))


def _type_named(name: str) -> ComponentType:
    if found := ComponentType.objects.filter(name__iexact=name).first():
        return found
    raise ValidationError(f"There is no component type “{name[:60]}”. Add it first.")


def _intervals_named(text: str, part: Component) -> list[Interval]:
    own = list(intervals_of(part)) if text else []
    whole = any(each.name.casefold() == text.casefold() for each in own)
    names = [text] if whole else [name.strip() for name in re.split("[;,]", text) if name.strip()]
    found = []
    for name in names:
        named = [each for each in own if each.name.casefold() == name.casefold()]
        if not named:
            raise ValidationError(f"{part} has no interval “{name[:60]}”. Add it first.")
        found += named
    return found


def _in_words(error: ValidationError) -> str:
    return " ".join(
        f"{COLUMNS[name][0]}: {message}" if name in COLUMNS else message
        for name, problems in error.update_error_dict({}).items()
        for message in ValidationError(problems).messages
    )
