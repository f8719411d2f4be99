"""The shipped templates without a database, and flights to try them on."""

import tomllib
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import numpy as np

from diagnostics.bounds import Bound, Parameter
from diagnostics.catalogue import family, known_parameters, names_in
from diagnostics.flight.assessment import assess_flight
from diagnostics.samples import Samples
from diagnostics.simulation.flights import simulate_flight
from diagnostics.units import convert, difference_unit
from tests.conftest import ROOT


@cache
def template(name):
    document = tomllib.loads((ROOT / "healthapp/fleet/shipped" / f"{name}.toml").read_text("utf-8"))
    parameters = known_parameters()
    for entry in document.get("parameters", []):
        terms = {key: tuple(v) if isinstance(v, list) else v for key, v in entry.items()}
        parameters[entry["name"]] = Parameter(**terms)
    return {
        part["position"]: (
            [parameters[name] for name in part["parameters"]],
            [_bound(entry, parameters[entry["parameter"]]) for entry in part.get("bounds", [])],
        )
        for part in document["types"]
    }


def _bound(entry, parameter):
    units = entry.get("unit", parameter.unit), parameter.unit
    terms = {key: value for key, value in entry.items() if key not in ("unit", "source")}
    for side in ("lower", "upper"):
        terms[side] = {zone: convert(edge, *units) for zone, edge in entry.get(side, {}).items()}
    terms["deadband"] = convert(entry.get("deadband", 0), *map(difference_unit, units))
    return Bound(**terms | {"parameter": parameter})


def samples_of(time, **columns):
    """Engine and bus columns are given by their own names."""

    def full(name):
        if family(name) in names_in("bus"):
            return f"bus1.{name}"
        return f"engine1.{name}" if family(name) in names_in("engine") else name

    known = known_parameters()
    return Samples(
        np.asarray(time, dtype=float),
        {full(n): np.broadcast_to(v, len(time)).astype(np.float32) for n, v in columns.items()},
        {full(name): known[family(name)].unit for name in columns if family(name) in known},
    )


@cache
def flight(every=1):
    """Forty healthy minutes of a six-cylinder aircraft, sampled every so many seconds."""
    start = datetime(2025, 5, 1, tzinfo=UTC)
    return thinned(simulate_flight("cirrus-sr22", start, 1, minutes=40), every)


def thinned(samples, every):
    columns = {name: values[::every] for name, values in samples.columns.items()}
    return replace(samples, time=samples.time[::every], columns=columns)


def changed(samples, **columns):
    """With some of engine 1's columns replaced, or left out where None."""
    merged = samples.columns | {f"engine1.{name}": values for name, values in columns.items()}
    kept = {name: v.astype(np.float32) for name, v in merged.items() if v is not None}
    return replace(samples, columns=kept)


def findings(samples, name="piston", position="engine1"):
    return assess_flight(samples, {position: template(name)[position]})[position].findings


def grave(found):
    return {f.parameters for f in found if f.kind != "sensor" and f.zone in ("alarm", "auto")}
