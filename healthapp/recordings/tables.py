"""A trend table's rows as observations."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from diagnostics.readers.results import Contents, Row
from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import replay_component
from healthapp.recordings.models import File, Observation, Recording
from healthapp.recordings.row_owners import Share, share_out
from healthapp.recordings.row_values import Columns, Step

# Keeps apart, and in order, the rows of one component that have the same date or cycle.
_TIE_BREAK = 1e-4


def save_table(file: File, contents: Contents, step: Step) -> tuple[str, str]:
    contents = replace(contents, rows=_with_hours_run(contents.rows))
    with step():
        shares = share_out(file, contents)
    return save_rows(file, contents, shares, step)


def save_rows(file: File, contents: Contents, shares: list[Share], step: Step) -> tuple[str, str]:
    """Each component's rows are a step of their own, so that other writers never wait long."""
    columns = Columns(contents.units)
    columns.set_up(shares, step)
    by_aircraft = defaultdict(list)
    for share in shares:
        by_aircraft[share.aircraft_id].append(share)
    news = 0
    for its_shares in by_aircraft.values():  # a recording has one aircraft at most
        recording = _recording(file, contents, its_shares, columns, step)
        for component, observations in _observations(recording, its_shares, columns).items():
            with step():
                news += _keep(component, recording, observations)
    if not news:
        return File.Outcome.DUPLICATE, "All its rows are here already."
    repeats = len(shares) - news
    return File.Outcome.IMPORTED, f"{repeats:,} of its rows were here already." if repeats else ""


def merge_rows(component_id: int, since: float, until: float) -> None:
    """Of the rows for one time or cycle the latest counts, with the earlier ones' other values."""
    rows = Observation.objects.filter(
        component=component_id, source=Observation.Source.TABLE, order__range=(since, until)
    )
    rows.filter(recording__withdrawn=True).update(counted=False)
    versions = defaultdict(list)
    for row in rows.filter(recording__withdrawn=False).order_by("id"):
        versions[row.order].append(row)
    for same in versions.values():
        *earlier, latest = same
        given = [_given(row) for row in same]
        merged = {
            "values": {name: value for own in given for name, value in own["values"].items()},
            "label": next((own["label"] for own in reversed(given) if own["label"]), ""),
            "hours": next((own["hours"] for own in reversed(given) if own["hours"]), 0),
        }
        if not latest.counted or any(getattr(latest, name) != merged[name] for name in merged):
            rows.filter(pk__in=[row.pk for row in earlier]).update(counted=False)
            detail = {} if merged == given[-1] else {"given": given[-1], "label": merged["label"]}
            rows.filter(pk=latest.pk).update(counted=True, detail=detail, **merged)
    replay_component(component_id, since)


def _with_hours_run(rows: list[Row]) -> list[Row]:
    """A table gives hours in service, and an observation holds those since the one before."""
    readings = sorted({(row.component, row.hours) for row in rows if row.hours is not None})
    run = {now: now[1] - last[1] for last, now in pairwise(readings) if now[0] == last[0]}
    return [
        row if row.hours is None else replace(row, hours=run.pop((row.component, row.hours), 0))
        for row in rows
    ]


def _given(row: Observation) -> dict[str, Any]:
    """What its own table said, before any merging. A label that a person gave since is its own."""
    given = {"values": row.values, "label": row.label, "hours": row.hours}
    relabelled = {"label": row.label} if row.label != row.detail.get("label") else {}
    return {**given, **row.detail.get("given", {}), **relabelled}


def _keep(component: Component, recording: Recording, observations: list[Observation]) -> int:
    """Saves a component's rows, and returns how many of them say something new."""
    orders = [observation.order for observation in observations]
    since, until = min(orders), max(orders)
    replay_component(component.pk, since)  # also locks the component
    span = component.observations.filter(
        source=Observation.Source.TABLE, order__range=(since, until)
    )
    if span.filter(recording=recording).exists():  # saved by a try that was cut short
        return len(observations)
    present = span.filter(counted=True)
    rows = present.values_list("order", "values", "label")
    known = {order: (values, label) for order, values, label in rows}
    news = 0
    for observation in observations:
        observation.counted = observation.order not in known
        values, label = known.get(observation.order, ({}, ""))
        news += not (
            observation.values.items() <= values.items() and observation.label in ("", label)
        )
    Observation.objects.bulk_create(observations, batch_size=2000)
    if known:
        merge_rows(component.pk, since, until)
    return news


def _recording(
    file: File, contents: Contents, shares: list[Share], columns: Columns, step: Step
) -> Recording:
    rows = [share.row for share in shares]
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()
    times = [row.time for row in rows if row.time]
    # Rows with neither date nor cycle are placed by the time of their first upload.
    twins = Recording.objects.filter(digest=digest, withdrawn=False)
    first_sent = twins.values_list("time", flat=True).last() or file.created_at
    described = {
        "kind": Recording.Kind.TABLE,
        "format": contents.format,
        "start": min(times, default=None),
        "time": min(times, default=first_sent),
        "seconds": (max(times) - min(times)).total_seconds() if times else 0,
        "parameters": columns.ranges(shares),
        "quality": asdict(contents.quality),
        "simulated": contents.simulated or file.upload.simulated,
        "assessed": True,  # its components are judged row by row
    }
    its_own: dict[str, Any] = {"aircraft_id": shares[0].aircraft_id, "digest": digest}
    with step():
        return twins.get_or_create(file=file, defaults=described, **its_own)[0]


def _observations(
    recording: Recording, shares: list[Share], columns: Columns
) -> dict[Component, list[Observation]]:
    found, sent = defaultdict(list), recording.file.created_at
    ties: Counter[tuple[int, float]] = Counter()
    for share in shares:
        row, order = share.row, _order(share.row, recording.time)
        found[share.component].append(
            Observation(
                component_id=share.component.pk,
                recording_id=recording.pk,
                source=Observation.Source.TABLE,
                position=share.position,
                order=order + ties[share.component.pk, order] * _TIE_BREAK,
                time=row.time,
                cycle=row.cycle,
                hours=row.hours or 0,
                cycles=1,
                values=columns.values(share),
                label=row.label[:100],
                created_at=sent,
            )
        )
        ties[share.component.pk, order] += 1
    return found


def _order(row: Row, undated: datetime) -> float:
    if row.time:
        return row.time.timestamp() + (row.cycle or 0) % 10_000 * _TIE_BREAK
    return undated.timestamp() if row.cycle is None else row.cycle
