"""Puts the occurrences of a bound into a mechanic's words."""

import numpy as np

from diagnostics.bounds import Bound
from diagnostics.catalogue import label
from diagnostics.causes import causes_for
from diagnostics.findings import Finding
from diagnostics.flight.clock import Mask, quantile
from diagnostics.flight.derived import sibling_difference
from diagnostics.flight.occurrences import Occurrences
from diagnostics.flight.positions import family_of
from diagnostics.flight.view import Series, View
from diagnostics.flight.wording import duration, times
from diagnostics.units import quantity

EDGE_WORDS = {"notify": "advisory limit", "alarm": "caution limit", "auto": "red line"}
NOT_FIRING_DEGREES = 300.0  # °F of EGT below the other cylinders
COOLING_DEGREES = 40.0  # °F of CHT below the other cylinders


def subject(bound: Bound, line: Series) -> str:
    parameter = bound.parameter
    if parameter.derivation == "sibling_difference" and len(line.about) == 1:
        return label(line.about[0])
    return label(line.name, parameter)


def finding(
    view: View, bound: Bound, line: Series, side: str, found: Occurrences, timed: bool
) -> Finding:
    where = found.worst.nonzero()[0]
    peak = where[line.values[where].argmin() if side == "low" else line.values[where].argmax()]
    value = float(line.values[peak])
    seconds = view.clock.seconds(found.worst)
    span = f" for {duration(seconds)}" if timed else ""
    about = _about(view, bound, line, int(peak))
    causes = causes_for(about[0], side)
    if side == "category":
        words = view.categories.get(line.name, bound.parameter.categories)
        zoned = {word.casefold() for word, z in bound.category_zones.items() if z == found.zone}
        seen = [words[int(index)] for index in np.unique(line.values[where])]
        named = " or ".join(f"“{word}”" for word in seen if word.casefold() in zoned)
        message = f"{subject(bound, line)} was {named}{span}, in the {found.zone} zone."
    else:
        message = _passed(bound, line, side, found, value, span)
    not_firing = side == "low" and _is_not_firing(bound, line, value)
    if not_firing:
        message = _not_firing(view, about[0], found.worst, message)
        causes = causes_for(about[0], "not_firing")
    if (count := sum(found.counts.values())) > 1:
        total = duration(sum(found.seconds.values()))
        message += f" It left the safe zone {times(count)}, for {total} in all."
    if not not_firing and _in_doubt(view, about, found.worst):
        message += (
            " The reading changed abruptly or stood still, so the probe may be at fault instead. "
            "The log cannot tell which: treat it as real until the probe is proved bad."
        )
        causes += causes_for(about[0], "sensor")[:1]
    return Finding(
        kind="limit",
        rule=bound.name,
        zone=found.zone,
        parameters=about,
        message=message,
        offset=float(view.time[where[0]]),
        seconds=seconds if timed else 0.0,
        value=None if side == "category" else value,
        unit=bound.parameter.unit,
        causes=causes,
    )


def _passed(
    bound: Bound, line: Series, side: str, found: Occurrences, value: float, span: str
) -> str:
    unit = bound.parameter.unit
    edge = (bound.lower if side == "low" else bound.upper)[found.zone]
    name, limit = subject(bound, line), EDGE_WORDS[found.zone]
    if bound.parameter.derivation == "sibling_difference":
        way = "below" if value < 0 else "above"
        return (
            f"{name} was {'up to ' if span else ''}{quantity(abs(value), unit)} {way} the others, "
            f"past the {limit} of {quantity(abs(edge), unit)}{span}."
        )
    verb, way = ("fell to", "below") if side == "low" else ("reached", "above")
    if not span:
        return f"{name} was {quantity(value, unit)}, {way} the {limit} of {quantity(edge, unit)}."
    return (
        f"{name} {verb} {quantity(value, unit)}, "
        f"and was {way} the {limit} of {quantity(edge, unit)}{span}."
    )


def _about(view: View, bound: Bound, line: Series, peak: int) -> tuple[str, ...]:
    """Of a family's spread, highest or lowest, the odd member alone."""
    derivation = bound.parameter.derivation
    if derivation not in ("spread", "highest", "lowest") or len(line.about) < 3:
        return line.about
    readings = np.array([view.columns[name][peak] for name in line.about])
    scores = {"spread": np.abs(readings - quantile(readings)), "highest": readings}
    return (
        line.about[int(np.nan_to_num(scores.get(derivation, -readings), nan=-np.inf).argmax())],
    )


def _is_not_firing(bound: Bound, line: Series, value: float) -> bool:
    degrees = value * 1.8 if bound.parameter.unit == "delta_degC" else value
    return (
        bound.parameter.derivation == "sibling_difference"
        and family_of(line.about[0]) == "egt"
        and degrees < -NOT_FIRING_DEGREES
    )


def _not_firing(view: View, exhaust: str, where: Mask, message: str) -> str:
    number = exhaust.removeprefix("egt")
    heads = view.family("cht")
    if f"cht{number}" in heads and len(heads) >= 3:
        apart = sibling_difference(np.array([view.columns[name][where] for name in heads]))
        cooled = -quantile(apart[heads.index(f"cht{number}")], 0.1)
        if cooled > COOLING_DEGREES:
            return (
                f"Cylinder {number} stopped firing. {message} "
                f"Its CHT confirms it, at {quantity(cooled, 'delta_degF')} below the others."
            )
    return (
        f"Cylinder {number} stopped firing, or its EGT probe is failing. {message} "
        "No fall in its CHT confirms it."
    )


def _in_doubt(view: View, about: tuple[str, ...], where: Mask) -> bool:
    return any(
        not doubt.masked and doubt.column in about and (doubt.where & where).any()
        for doubt in view.doubts
    )
