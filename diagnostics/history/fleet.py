"""What is usual among the components of one type, and whether one stands apart from it."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from diagnostics import units
from diagnostics.bounds import Check
from diagnostics.findings import Finding
from diagnostics.history import robust
from diagnostics.history.messages import Change, noun, when
from diagnostics.history.points import FEWEST, Point
from diagnostics.history.watched import Watched, settings

# {"date": of its newest point, "build": the peers', "values": {name: [middle, scatter, peers]}}
FleetSnapshot = dict[str, Any]

PEER_POINTS = 10  # how many of each peer's latest points a snapshot reads
FEWEST_PEERS = 5
SIGMAS = 4.0
# Components differ in their probes, installation and use, so the floor is higher among them.
FLOORS = 1.5
# Exhaust temperatures and fuel pressure say more about the pilot's leaning than about the engine.
COMPARED = frozenset(
    {
        "cht",
        "oil_temperature",
        "coolant_temperature",
        "gearbox_temperature",
        "oil_pressure",
        "itt",
        "rms",
    }
)


def snapshot(peers: Iterable[Sequence[Point]]) -> FleetSnapshot:
    """From the latest points of each peer, oldest first. Empty while there are too few peers.

    One type may hold unlike engines, so only those of its commonest build count.
    """
    built = [(_build(latest), latest) for latest in map(_latest, peers) if latest]
    counts = Counter(build for build, _ in built)
    common = max(sorted(counts), key=counts.__getitem__, default="")
    usual = defaultdict(list)
    newest = []
    for latest in (latest for build, latest in built if build == common):
        newest += [point for point in latest[-1:] if point.time]
        for name in {name for point in latest for name in point.values}:
            if (value := _usual(latest, name)) is not None:
                usual[name].append(value)
    values = {}
    for name in sorted(usual):
        if len(usual[name]) >= FEWEST_PEERS:
            column = np.array(usual[name])[:, None]
            middle = robust.median(column)
            values[name] = [middle.item(), robust.scatter(column, middle).item(), len(column)]
    if not values:
        return {}
    date = when(max(newest, key=lambda point: point.time or 0), 0) if newest else ""
    return {"date": date, "build": common, "values": values}


def _build(points: Sequence[Point]) -> str:
    """The gauges of its flights, which tell six cylinders from four, and a diesel from either."""
    names = {name for point in points if point.kind == "flight" for name in point.values}
    return " ".join(sorted({name.partition(".")[0] for name in names}))


def _latest(points: Sequence[Point]) -> list[Point]:
    return [point for point in points if point.kind != "ground_run"][-PEER_POINTS:]


def _usual(points: Sequence[Point], name: str) -> float | None:
    values = [value for point in points if isinstance(value := point.values.get(name), int | float)]
    return statistics.median(values) if len(values) >= FEWEST else None


def fleet_band(fleet: FleetSnapshot | None, name: str) -> tuple[float, float] | None:
    """Where about 19 of 20 components of the type lie."""
    if not fleet or name not in fleet["values"]:
        return None
    middle, scatter, _ = fleet["values"][name]
    return middle - 2 * scatter, middle + 2 * scatter


def against_fleet(
    points: Sequence[Point],
    series: Sequence[Watched],
    fleet: FleetSnapshot,
    flagged: frozenset[str],
) -> tuple[list[Finding], list[Check]]:
    """Judges the last point, with those just before it. It never alters a baseline."""
    if fleet.get("build") != _build(_latest(points)):
        return [], []
    apart: dict[str, tuple[float, Finding]] = {}
    evaluated = False
    for one in series:
        if one.parameter.name not in COMPARED or one.source == "cylinders":
            continue
        name = one.name if one.source == "value" else f"{one.columns[0]}.cruise"
        if name not in fleet["values"] or name not in points[-1].values:
            continue
        if (own := _usual(_latest(points), name)) is None:
            continue
        evaluated = True
        middle, scatter, peers = fleet["values"][name]
        rule = (
            settings()["flights"].get(one.parameter.name, {})
            if one.source != "value"
            else vars(one)
        )
        floor = max(rule.get("floor", 0), rule.get("share", 0) * abs(middle))
        harmful = -1 if one.parameter.name == "oil_pressure" else 1
        beyond = harmful * (own - middle) / max(FLOORS * floor, SIGMAS * scatter)
        if beyond > 1 and not one.is_among(flagged):
            change = Change(one, own - middle, floor)
            finding = _finding(change, points[-1], middle, peers, fleet["date"])
            # Of a family's cylinders only the worst is reported.
            if beyond > apart.get(one.parameter.name, (0,))[0]:
                apart[one.parameter.name] = beyond, finding
    return [finding for _, finding in apart.values()], [Check("fleet", True, True)] * evaluated


def _finding(change: Change, point: Point, middle: float, peers: int, date: str) -> Finding:
    series = change.series
    phase = "" if series.source == "value" else " in cruise"
    message = (
        f"{series.label}{phase} has been {change.amount} "
        f"{change.side} others of this type on its latest {noun(point)}s. The middle of {peers} "
        f"components was {units.quantity(middle, series.parameter.unit)}"
        f"{f' as of {date}' if date else ''}."
    )
    return change.finding("deviation", "fleet", message, must_repeat=True)
