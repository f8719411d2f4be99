"""One `sensor` finding for each doubtful probe."""

from collections.abc import Collection, Sequence

import numpy as np

from diagnostics.catalogue import label
from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import quantile
from diagnostics.flight.screening.doubts import Doubt
from diagnostics.flight.view import View
from diagnostics.flight.wording import duration, times
from diagnostics.units import quantity

RULE = "sensor"


def sensor_findings(
    view: View, judged: Collection[str], beyond_limits: Collection[str]
) -> list[Finding]:
    """A limit finding already says that its abrupt change may be the probe's."""
    by_column: dict[str, list[Doubt]] = {}
    for doubt in view.doubts:
        told = not doubt.masked and doubt.symptom != "dropout" and doubt.column in beyond_limits
        if doubt.reported and doubt.column in judged and not told:
            by_column.setdefault(doubt.column, []).append(doubt)
    return [_finding(view, name, doubts) for name, doubts in by_column.items()]


def silent_cylinder_probes(view: View, judged: Collection[str]) -> list[Finding]:
    """A set of cylinder probes that lacks one. Readers leave out a column that is blank or zero."""
    sets = {family: view.family(family) for family in ("cht", "egt")}
    count = max((int(name[3:] or 0) for names in sets.values() for name in names), default=0)
    if count < 4 or count % 2 or not view.state("settled").any():
        return []
    return [
        no_readings(name, "the other cylinders have them")
        for family, names in sets.items()
        if len(names) == count - 1 and names[0] in judged
        for name in (f"{family}{number}" for number in range(1, count + 1))
        if name not in names
    ]


def no_readings(name: str, contrast: str) -> Finding:
    message = (
        f"{label(name)} has no readings, although {contrast}. "
        "Suspect the probe or its wiring. Nothing that needs it was judged."
    )
    return Finding("sensor", RULE, "notify", (name,), message, causes=causes_for(name, "sensor"))


def _finding(view: View, name: str, doubts: Sequence[Doubt]) -> Finding:
    doubts = [doubt for doubt in doubts if doubt.symptom != "abrupt"] or doubts
    symptoms = {
        symptom: Doubt(
            name, symptom, np.logical_or.reduce([d.where for d in doubts if d.symptom == symptom])
        )
        for symptom in dict.fromkeys(doubt.symptom for doubt in doubts)
    }
    where = np.logical_or.reduce([doubt.where for doubt in doubts])
    message = f"{label(name)} {'. It also '.join(_clause(view, d) for d in symptoms.values())}."
    if all(doubt.masked for doubt in doubts):
        message += (
            " Suspect the probe or its wiring, not the engine."
            f" {duration(view.clock.seconds(where))} of its readings were not judged."
        )
    else:
        message += " It may be the probe or the engine, so the readings were judged as they are."
    return Finding(
        kind="sensor",
        rule=RULE,
        zone="notify",
        parameters=(name,),
        message=message,
        offset=float(view.time[where.argmax()]),
        seconds=0.0 if "abrupt" in symptoms else view.clock.seconds(where),
        causes=causes_for(name, "sensor"),
    )


def _clause(view: View, doubt: Doubt) -> str:
    values, unit = view.recorded[doubt.column], view.units[doubt.column]
    seen = values[doubt.where]
    count = times(len(view.clock.spans(doubt.where, bridge=5.0)))
    span = duration(view.clock.seconds(doubt.where))
    if doubt.symptom == "jumps":
        around = quantile(view.columns[doubt.column][view.clock.widen(doubt.where, 30.0, 30.0)])
        farthest = seen[np.nan_to_num(np.abs(seen - np.nan_to_num(around))).argmax()]
        return f"jumped {count}, as far as {quantity(farthest, unit)}, faster than it can change"
    if doubt.symptom == "abrupt":
        at = int(np.nan_to_num(np.abs(np.diff(values)) * doubt.where[1:]).argmax())
        return (
            f"stepped from {quantity(values[at], unit)} to {quantity(values[at + 1], unit)} "
            "between two samples, and stayed there"
        )
    level = quantile(seen)
    reading = quantity(level, unit) if level == level else "nothing"
    if doubt.symptom == "stuck":
        return f"stood at exactly {reading} for {span}, while related readings moved"
    if doubt.symptom == "contradicted":
        return f"read {reading} for {span}, while the other gauges show the engine running"
    return f"dropped out {count}, reading {reading} for {span} with the engine running"
