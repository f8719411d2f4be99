"""How often faults planted in healthy flights are found, and how often healthy ones raise any.

A fault counts as found if the flight gives a finding of the right kind on the right column, of
a condition that the same flight does not give without it.
"""

import itertools
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import reduce
from pathlib import Path

from benchmarks.harness import DATA, Result, print_table
from benchmarks.store import temporary_store
from diagnostics.bounds import Bound, Parameter
from diagnostics.findings import Finding
from diagnostics.flight.activity import classify
from diagnostics.flight.assessment import assess_flight
from diagnostics.flight.positions import members
from diagnostics.history.assessment import assess_history
from diagnostics.history.echoes import news
from diagnostics.history.points import Point
from diagnostics.readers.files import read_file
from diagnostics.readers.results import Unreadable
from diagnostics.samples import Samples
from diagnostics.simulation.faults import Fault, plant
from diagnostics.simulation.flight_plans import LESSONS
from diagnostics.simulation.flights import AIRFRAMES, simulate_flight

SUBTLE = {
    "hot_cylinder": "One CHT +35 °F",
    "high_egt": "One EGT +90 °F",
    "valve_oscillation": "One EGT swinging ±30 °F once a minute",
    "low_oil_pressure": "Oil pressure down 15%",
    "probe_dropout": "A probe dropping out",
}
GRAVE = {
    "dead_cylinder": "A dead cylinder",
    "overheat": "A true overheat",
    "oil_pressure_loss": "A loss of oil pressure",
}
JUMPING = ", while its probe also jumps"
JUMPS = {"dead_cylinder": 250, "overheat": 80, "oil_pressure_loss": 40}

# In the G3X year, cylinder 6 is at fault between these two, and later the oil probe often is.
CYLINDER_FAULT = ("20240314", "20240429_17")
SOUND_IN_2024 = ("0429_172002", "0610_103539", "0629_100104", "0805_101750")


@dataclass(frozen=True)
class Engine:
    parameters: Sequence[Parameter]
    bounds: Sequence[Bound]

    @classmethod
    def of_template(cls, name: str) -> "Engine":
        """Needs a database."""
        from healthapp.fleet.bounds import bounds_of_type
        from healthapp.fleet.component_types import parameters_of
        from healthapp.fleet.template_setup import set_up_types
        from healthapp.fleet.templates import find_template

        types = set_up_types(None, find_template(name))
        engine = next(kind for entry, kind in types if entry.position == "engine1")
        return cls(
            [parameter.plain() for parameter in parameters_of(engine.pk)],
            [bound.plain() for bound in bounds_of_type(engine)],
        )

    def alone(self, samples: Samples) -> tuple[Point, list[Finding]]:
        seen = assess_flight(samples, {"engine1": (self.parameters, self.bounds)})["engine1"]
        flagged = frozenset(name for finding in seen.findings for name in finding.parameters)
        return Point(None, None, seen.hours, seen.values, seen.profile, flagged), seen.findings

    def remembered(self, points: Sequence[Point]) -> list[Point]:
        results = assess_history([], points, self.parameters, self.bounds)
        pairs = zip(points, results, strict=True)
        return [replace(point, flagged=each.flagged, memory=each.memory) for point, each in pairs]

    def after(self, earlier: Sequence[Point], alone: tuple[Point, list[Finding]]) -> list[Finding]:
        point, own = alone
        compared = assess_history(earlier, [point], self.parameters, self.bounds)[0]
        return own + news(own, compared.findings)


@dataclass
class Tally:
    tried: Counter[str] = field(default_factory=Counter)
    held: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    def note(self, what: str, held: bool, flight: str) -> None:
        self.tried[what] += 1
        self.held[what] += held
        if not held:
            self.failures.append(f"{what}: {flight}")

    def rate(self, what: str) -> float:
        return self.held[what] / self.tried[what]


def flights_in(folder: Path) -> dict[str, Samples]:
    """By the date and time in each file's name, in order."""
    flights = {}
    for path in sorted(folder.iterdir()):
        try:
            sessions = read_file(path, path.name).sessions
        except Unreadable:
            continue
        for session in sessions:
            if classify(session.samples).kind == "flight":
                flights[path.stem.removeprefix("log_").removesuffix("_ZZZZ")] = session.samples
    return flights


def sound_engine(year: dict[str, Samples]) -> dict[str, Samples]:
    first, last = CYLINDER_FAULT
    return {name: samples for name, samples in year.items() if not first <= name < last}


def sound_probes(name: str) -> bool:
    return not name.startswith("2024") or name.endswith(SOUND_IN_2024)


def school_flights(airframe: str, count: int, aircraft: str = "1") -> dict[str, Samples]:
    """Simulated lessons of every kind and length, spread over a year."""
    rng = random.Random(airframe + aircraft)
    return {
        f"lesson {number}": simulate_flight(
            airframe,
            datetime(2025, 1, 1) + timedelta(days=365 * number / count),
            number,
            aircraft=aircraft,
            minutes=rng.choice([35, 50, 75]),
            lesson=rng.choice(LESSONS),
        )
        for number in range(count)
    }


def _faults(samples: Samples, rng: random.Random) -> Iterable[tuple[str, list[Fault]]]:
    cylinders = len(members("engine1.cht", samples.columns))
    for kind, words in (SUBTLE | GRAVE).items():
        fault = Fault(kind, cylinder=rng.randint(1, cylinders), onset=rng.uniform(0.2, 0.6))
        yield words, [fault]
        if kind in GRAVE:
            jumps = Fault("jumping_probe", JUMPS[kind], onset=0.05, column=fault.columns[0])
            yield words + JUMPING, [fault, jumps]


def _is_found(fault: Fault, findings: Iterable[Finding]) -> bool:
    columns = {name.removeprefix("engine1.") for name in fault.columns}
    return any(
        set(finding.parameters) <= columns
        and (finding.kind == "sensor") == (fault.kind == "probe_dropout")
        and (finding.zone != "notify" or fault.kind not in GRAVE)
        for finding in findings
    )


def try_flights(
    engine: Engine, flights: dict[str, Samples], histories: dict[str, list[list[str]]], tally: Tally
) -> Tally:
    """Judges each flight in `histories`, healthy and with each fault, after each of its lists."""
    healthy = {name: engine.alone(samples) for name, samples in flights.items()}
    for name, lists in histories.items():
        planted = [
            (words, faults[0], engine.alone(reduce(plant, faults, flights[name])))
            for words, faults in _faults(flights[name], random.Random(name))
        ]
        for names in lists:
            earlier = engine.remembered([healthy[other][0] for other in names])
            before = engine.after(earlier, healthy[name])
            if sound_probes(name):
                tally.note("quiet", not before, name)
            known = {(each.kind, each.rule, each.zone, each.parameters) for each in before}
            for words, fault, alone in planted:
                found = engine.after(earlier, alone)
                new = [f for f in found if (f.kind, f.rule, f.zone, f.parameters) not in known]
                tally.note(words, _is_found(fault, new), f"{name} {fault}")
    return tally


def in_order(names: Sequence[str]) -> dict[str, list[list[str]]]:
    return {name: [list(names[:place])] for place, name in enumerate(names) if place >= 3}


def few_others(names: Sequence[str]) -> dict[str, list[list[str]]]:
    """For each flight, three others and then four others, drawn at random."""
    rng = random.Random(0)
    return {
        name: [rng.sample([other for other in names if other != name], size) for size in (3, 4)]
        for name in names
    }


def others_repeated(names: Sequence[str]) -> dict[str, list[list[str]]]:
    """With three flights in all, a history of three must have one of the other two twice."""
    pairs = {name: [other for other in names if other != name] for name in names}
    return {
        name: [[first, second, first] for first, second in itertools.permutations(pair)]
        for name, pair in pairs.items()
    }


def _rows(title: str, tally: Tally) -> Iterable[Result]:
    for what, tried in tally.tried.items():
        least = 1 if what.startswith(tuple(GRAVE.values())) else 0.9
        work = "Healthy flights with no finding" if what == "quiet" else what
        figure = f"{tally.held[what]} of {tried}"
        yield Result(f"{work}: {title}", figure, "", f"{least:.0%}", tally.rate(what) >= least)


def tallies() -> dict[str, Tally]:
    temporary_store()
    piston, cessna = Engine.of_template("piston"), Engine.of_template("cessna-172s")
    year = sound_engine(flights_in(DATA / "logs/g3x-one-year"))
    school = flights_in(DATA / "logs/g1000-cessna-172s")
    simulated = Tally()
    for airframe in AIRFRAMES:
        flights = school_flights(airframe, 12)
        try_flights(Engine.of_template(airframe), flights, few_others(list(flights)), simulated)
    return {
        "G3X year, in order": try_flights(piston, year, in_order(list(year)), Tally()),
        "G3X year, 3 or 4 other flights": try_flights(
            piston, year, few_others(list(year)), Tally()
        ),
        "Cessna 172S, 3 flights": try_flights(
            cessna, school, others_repeated(list(school)), Tally()
        ),
        "simulated lessons, 3 or 4 other flights": simulated,
    }


def run() -> list[Result]:
    return [row for title, tally in tallies().items() for row in _rows(title, tally)]


if __name__ == "__main__":
    print_table(run())
