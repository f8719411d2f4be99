"""The meters of aircraft and components, from typed readings, files' headers and logs."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.db.models import F, Max, Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from diagnostics.flight.positions import is_engine
from healthapp.maintenance.meters.meter import Mark, Meter, Quantity
from healthapp.maintenance.models import OWN_METER, Reading
from healthapp.recordings.models import LOG_KINDS, Observation, Recording

_EARLIEST, _LATEST = (each.replace(tzinfo=UTC) for each in (datetime.min, datetime.max))


def marks_around(reading: Reading, quantity: Quantity) -> list[Mark]:
    """Enough of its meter's marks to hold its two neighbours, however long the history.

    A typed reading always counts, so nothing beyond the nearest on each side can matter.
    """
    aircraft, part = reading.aircraft_id, reading.component_id
    same_meter = Reading.objects.filter(aircraft=aircraft, component=part, meter=reading.meter)
    typed = same_meter.filter(voided_at=None).exclude(**{quantity: None})
    before, after = Q(time__lte=reading.time), Q(time__gt=reading.time)
    ends = typed.aggregate(start=Max("time", filter=before), end=Min("time", filter=after))
    start, end = ends["start"] or _EARLIEST, ends["end"] or _LATEST

    def until(last: datetime) -> list[Mark]:
        owners = ([aircraft], []) if aircraft else ([], [part or 0])
        return (
            Meters(*owners, (start, last)).get(aircraft or part or 0, reading.meter, quantity).marks
        )

    headers = _logs_of([aircraft or 0]).filter(meters__has_key=f"{reading.meter}.{quantity}")
    later = headers.filter(moment__gt=reading.time, moment__lt=end).order_by("moment")
    if next_header := later.values_list("moment", flat=True).first():
        marks = until(next_header)
        # A header's figure may be stuck, and then the neighbour lies further on.
        return marks if marks and marks[-1].time > reading.time.timestamp() else until(end)
    return until(ends["end"] or reading.time)


def _logs_of(aircraft_ids: Collection[int]) -> QuerySet[Any]:
    logs = Recording.objects.filter(aircraft__in=aircraft_ids, kind__in=LOG_KINDS, counted=True)
    return logs.annotate(moment=F("time"))


class Meters:
    """Each kind of data is loaded once for all of them, when first needed.

    A meter's owner is an aircraft's id, or a component's for its own meter. `period` leaves out
    the readings and logs outside it.
    """

    def __init__(
        self,
        aircraft_ids: Collection[int] = (),
        component_ids: Collection[int] = (),
        period: tuple[datetime, datetime] | None = None,
    ) -> None:
        self._aircraft_ids, self._component_ids = aircraft_ids, component_ids
        self._period = period
        self._made: dict[tuple[int, str, Quantity], Meter] = {}
        self._now = timezone.now().timestamp()

    def get(self, owner: int, name: str, quantity: Quantity) -> Meter:
        key = (owner, name, quantity)
        if key not in self._made:
            marks = self.typed(*key) + self._from_headers(*key)
            self._made[key] = Meter(quantity, marks, self._logs(*key))
        return self._made[key]

    def typed(self, owner: int, name: str, quantity: Quantity) -> list[Mark]:
        return [
            Mark(each.time.timestamp(), value, new_meter=each.new_meter)
            for each in self._readings[owner, name]
            if (value := getattr(each, quantity)) is not None
        ]

    def _from_headers(self, owner: int, name: str, quantity: Quantity) -> list[Mark]:
        return [
            Mark(self._moment(log), value, "header" if log.start else "undated header")
            for log in ([] if name == OWN_METER else self._recordings[owner])
            if (value := log.meters.get(f"{name}.{quantity}"))
        ]

    def _logs(self, owner: int, name: str, quantity: Quantity) -> list[tuple[float, float]]:
        if name == OWN_METER:
            return [(self._moment(row), getattr(row, quantity)) for row in self._own_rows[owner]]
        logs = self._recordings[owner]
        if quantity == "hours":
            return [(self._moment(log), log.running_hours) for log in logs]
        if is_engine(name):
            return [(self._moment(log), self._restarts.get((log.id, name), 1)) for log in logs]
        return [(self._moment(log), log.landings) for log in logs]

    def _moment(self, row: Any) -> float:
        """A clock that is set in the future must not hide the use."""
        return float(min(row.moment.timestamp(), self._now - 1))

    def _during(self, field: str) -> Q:
        return Q(**{f"{field}__range": self._period}) if self._period else Q()

    @cached_property
    def _readings(self) -> dict[tuple[int | None, str], list[Reading]]:
        owned = Q(aircraft__in=self._aircraft_ids) | Q(component__in=self._component_ids)
        found = defaultdict(list)
        for each in Reading.objects.filter(owned, self._during("time"), voided_at=None).reverse():
            found[each.aircraft_id or each.component_id, each.meter].append(each)
        return found

    @cached_property
    def _recordings(self) -> dict[int, list[Any]]:
        logs = _logs_of(self._aircraft_ids).filter(self._during("moment"))
        fields = ("id", "aircraft", "moment", "start", "running_hours", "landings", "meters")
        found = defaultdict(list)
        for log in logs.order_by().values_list(*fields, named=True):
            found[log.aircraft].append(log)
        return found

    @cached_property
    def _restarts(self) -> dict[tuple[int, str], int]:
        """An engine's starts in each log that has more than one."""
        restarted = Observation.objects.filter(
            recording__aircraft__in=self._aircraft_ids, counted=True, cycles__gt=1
        ).filter(position__startswith="engine")
        rows = restarted.order_by().values_list("recording", "position", "cycles")
        return {(recording, position): starts for recording, position, starts in rows}

    @cached_property
    def _own_rows(self) -> dict[int, list[Any]]:
        read = [
            owner for (owner, name), each in self._readings.items() if name == OWN_METER and each
        ]
        rows = Observation.objects.filter(component__in=read, counted=True)
        dated = rows.annotate(moment=Coalesce("time", "created_at")).order_by()
        found = defaultdict(list)
        for row in dated.values_list("component", "moment", "hours", "cycles", named=True):
            found[row.component].append(row)
        return found
