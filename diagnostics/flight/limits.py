"""Judges a view by one bound."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from diagnostics.bounds import Bound, Check
from diagnostics.findings import ZONES, Finding, Zone
from diagnostics.flight import limit_messages
from diagnostics.flight.clock import Mask
from diagnostics.flight.condition_units import as_message
from diagnostics.flight.conditions import EQUIPMENT, STATES, evaluate, names_in
from diagnostics.flight.occurrences import Occurrences, find_occurrences
from diagnostics.flight.view import Series, View


def judge(view: View, bound: Bound, timed: bool = True) -> tuple[list[Finding], Check]:
    """One finding at most for each line of the parameter and each side of the bound.

    Without `timed`, the view is a single row, and findings say nothing of time.
    """
    lines = view.series(bound.parameter)
    if reason := _other_equipment(view, bound):
        return [], Check(bound.name, False, bool(lines), reason, applies=False, fits=False)
    if not lines:
        return [], Check(bound.name, False, False, _lacking(bound))
    holds, fails = view.condition(bound.condition)
    if reason := _why_not(view, bound, lines, holds, fails):
        return [], Check(bound.name, False, True, reason, applies=not fails.all())
    findings = []
    counts: Counter[Zone] = Counter()
    seconds: dict[Zone, float] = {}
    for line in lines:
        for side, found in _occurrences(view, bound, line, holds):
            findings.append(limit_messages.finding(view, bound, line, side, found, timed))
            counts.update(found.counts)
            if timed:
                seconds |= {zone: seconds.get(zone, 0.0) + s for zone, s in found.seconds.items()}
    return findings, Check(bound.name, True, True, "", dict(counts), seconds)


def _other_equipment(view: View, bound: Bound) -> str:
    """Why its condition cannot hold, however this aircraft is flown."""
    named = [name for name in names_in(bound.condition) if name in EQUIPMENT.keys() & view.states]
    fitted = {name: view.states[name][:1] for name in named}
    # A sensor that the recorder lacks is a gap, and tells nothing of the engine.
    if "rpm" not in view.columns:
        fitted.pop("high_revving", None)
    if not np.any(fitted.get("cylinder_probes", True)):
        del fitted["cylinder_probes"]
    for known in [*({name: state} for name, state in fitted.items()), fitted]:
        if known and evaluate(bound.condition, 1, known, lambda _: None)[1].any():
            facts = (EQUIPMENT[name][not state.any()] for name, state in known.items())
            return f"It does not apply, as {' and '.join(facts)}."
    return ""


def _lacking(bound: Bound) -> str:
    if bound.parameter.derivation:
        return f"The readings that {bound.parameter.label} is worked out from were not recorded."
    return f"{bound.parameter.label} was not recorded."


def _why_not(view: View, bound: Bound, lines: list[Series], holds: Mask, fails: Mask) -> str:
    if not any((*bound.lower, *bound.upper, *bound.category_zones)):
        return "The bound has no limits yet."
    if not holds.any():
        condition = as_message(bound.condition, view.unit_of)
        if fails.all():
            return f"Its condition, “{condition}”, never held."
        missing = [
            name.replace("_", " ")
            for name in names_in(bound.condition)
            if (name not in view.states if name in STATES else view.reading(name) is None)
        ]
        if missing:
            return f"Its condition needs {', '.join(missing)}, which this recording does not tell."
        return f"Its condition, “{condition}”, never held where its readings were known."
    # A few good samples do not vouch for a flight in which the probe was mostly out.
    needed = np.count_nonzero(holds) / 2
    blind = [line for line in lines if np.count_nonzero(holds & np.isnan(line.values)) > needed]
    if blind and not any(any(_occurrences(view, bound, line, holds)) for line in lines):
        names = ", ".join(limit_messages.subject(bound, line) for line in blind)
        return f"{names}: missing or suspect for most of the time that the bound applies."
    return ""


def _occurrences(
    view: View, bound: Bound, line: Series, holds: Mask
) -> Iterator[tuple[str, Occurrences]]:
    if bound.category_zones:
        yield from _category_occurrences(view, bound, line, holds)
        return
    for side, edges, sign in (("low", bound.lower, -1), ("high", bound.upper, 1)):
        if not edges:
            continue
        passes = np.greater if sign > 0 else np.less
        nearest = sign * min(sign * edge for edge in edges.values())
        if not (passes(line.values, nearest) & holds).any():
            continue
        beyond = {zone: passes(line.values, edge) & holds for zone, edge in edges.items()}
        uncleared = passes(line.values, nearest - sign * bound.deadband) & holds
        if found := find_occurrences(view.clock, beyond, uncleared, bound):
            yield side, found


def _category_occurrences(
    view: View, bound: Bound, line: Series, holds: Mask
) -> Iterator[tuple[str, Occurrences]]:
    zones = {word.casefold(): zone for word, zone in bound.category_zones.items()}
    words = view.categories.get(line.name, bound.parameter.categories)
    ranks = np.array([ZONES.index(zones.get(word.casefold(), "safe")) for word in words] + [0])
    known = (line.values >= 0) & (line.values < len(words))
    rank = ranks[np.where(known, line.values, -1).astype(np.intp)] * holds
    beyond: Mapping[Zone, Mask] = {
        zone: rank >= ZONES.index(zone) for zone in set(zones.values()) if zone != "safe"
    }
    if found := find_occurrences(view.clock, beyond, rank > 0, bound):
        yield "category", found
