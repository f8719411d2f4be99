"""What a long history costs, and whether healthy flights leave an engine healthy."""

import io
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from benchmarks.harness import DATA, Result, print_table
from benchmarks.planted_faults import flights_in, sound_engine, sound_probes
from benchmarks.store import temporary_store
from diagnostics.catalogue import known_parameters, names_in
from diagnostics.history.assessment import assess_history
from diagnostics.history.points import Point
from diagnostics.simulation.flight_plans import LESSONS
from diagnostics.simulation.flights import simulate_log

SHORT, LONG = 50, 5000
REPEATS = 9
SEASON = 40


def _send(aircraft: Any, logs: dict[str, bytes]) -> None:
    from healthapp.jobs.running import run_pending
    from healthapp.recordings.uploads import start_upload

    start_upload(None, [(name, io.BytesIO(log)) for name, log in logs.items()], aircraft=aircraft)
    run_pending(strict=True)


def _lesson(aircraft: Any, start: datetime, number: int) -> dict[str, bytes]:
    lesson = LESSONS[number % len(LESSONS)]
    log = simulate_log(aircraft.template, start, number, aircraft=str(aircraft), lesson=lesson)
    return {f"{number}.csv": log}


def _with_history(registration: str, flights: int, end: datetime) -> Any:
    """The last 50 flights are imported, earlier ones copied from them, and all replayed."""
    from healthapp.fleet.aircraft import add_aircraft
    from healthapp.fleet.reassessment import replay_component
    from healthapp.jobs.running import run_pending
    from healthapp.recordings.models import Observation, Recording

    aircraft = add_aircraft(None, registration, "cessna-172s", simulated=True)
    lessons = [_lesson(aircraft, end - timedelta(hours=6 * (n + 1)), n) for n in range(SHORT)]
    _send(aircraft, {name: log for lesson in lessons for name, log in lesson.items()})
    recordings = list(Recording.objects.filter(aircraft=aircraft).values())
    observations: list[Any] = list(
        Observation.objects.filter(recording__aircraft=aircraft).values()
    )
    for copy in range(1, flights // SHORT):
        back = timedelta(hours=6 * SHORT * copy)
        made = Recording.objects.bulk_create(
            Recording(**row | {"id": None, "start": row["time"] - back, "time": row["time"] - back})
            for row in recordings
        )
        ids = {row["id"]: recording.pk for row, recording in zip(recordings, made, strict=True)}
        Observation.objects.bulk_create(
            Observation(
                **row
                | {"id": None, "recording_id": ids[row["recording_id"]], "time": row["time"] - back}
                | {"order": row["order"] - back.total_seconds()}
            )
            for row in observations
        )
    for component in aircraft.components.all():
        replay_component(component.pk)
    run_pending(strict=True)
    return aircraft


def _cost() -> Result:
    end = datetime.now(UTC) - timedelta(days=REPEATS + 1)
    fleet = [_with_history(f"N{flights}", flights, end) for flights in (SHORT, LONG)]
    seconds = np.zeros((REPEATS, 2))
    for repeat in range(REPEATS):
        for place, aircraft in enumerate(fleet):
            log = _lesson(aircraft, end + timedelta(days=repeat), SHORT + repeat)
            started = time.process_time()
            _send(aircraft, log)
            seconds[repeat, place] = time.process_time() - started
    short, long = np.median(seconds, axis=0) * 1000
    return Result(
        f"Upload, import and assess one flight after {LONG:,} earlier ones (CPU)",
        f"{long:.0f} ms",
        f"{short:.0f} ms after {SHORT}",
        "the same, within 15%",
        bool(long < 1.15 * short),
    )


def _healthy_after_each(aircraft: Any, logs: list[dict[str, bytes]]) -> list[bool]:
    """Whether the engine was healthy, as of each flight, with nobody closing its alerts."""
    from healthapp.health.status import refresh_component

    engine = aircraft.components.get(position="engine1")
    statuses = []
    for log in logs:
        _send(aircraft, log)
        engine.refresh_from_db()
        refresh_component(engine, now=engine.data_date)
        engine.refresh_from_db()
        statuses.append(engine.status)
    return [status == "healthy" for status in statuses]


def _healthy_real_logs(folder: Any) -> list[dict[str, bytes]]:
    names = filter(sound_probes, sound_engine(flights_in(folder)))
    return [{path.name: path.read_bytes()} for name in names for path in folder.glob(f"*{name}*")]


def _healthy() -> list[Result]:
    from healthapp.fleet.aircraft import add_aircraft

    real: list[bool] = []
    simulated: list[bool] = []
    for folder, template in ("g3x-one-year", "piston"), ("g1000-cessna-172s", "cessna-172s"):
        aircraft = add_aircraft(None, f"N{len(folder)}R", template)
        real += _healthy_after_each(aircraft, _healthy_real_logs(DATA / "logs" / folder))
    for template in "cessna-172s", "cirrus-sr22":
        aircraft = add_aircraft(None, f"N{len(simulated)}S", template, simulated=True)
        days = [datetime.now(UTC) - timedelta(days=9 * (SEASON - n)) for n in range(SEASON)]
        simulated += _healthy_after_each(
            aircraft, [_lesson(aircraft, d, n) for n, d in enumerate(days)]
        )
    return [
        Result(
            f"Engine healthy after each healthy flight, replayed in order: {title}",
            f"{sum(healthy)} of {len(healthy)}",
            target="90%",
            met=sum(healthy) >= 0.9 * len(healthy),
        )
        for title, healthy in (("real logs", real), ("a simulated year", simulated))
    ]


def turbofan_warnings(table: Any) -> list[tuple[int, list[int]]]:
    """For each C-MAPSS engine, its life and the cycles that gave a trend finding."""
    names = names_in("cmapss")
    parameters = [known_parameters()[name] for name in names]
    engines = []
    for unit in np.unique(table[:, 0]):
        rows = table[table[:, 0] == unit, 2:].tolist()
        values = [dict(zip(names, row, strict=True)) for row in rows]
        points = [Point(None, cycle, 0, row, kind="row") for cycle, row in enumerate(values, 1)]
        results = enumerate(assess_history([], points, parameters, []), 1)
        warned = [cycle for cycle, each in results if any(f.kind == "trend" for f in each.findings)]
        engines.append((len(rows), warned))
    return engines


def _turbofans(name: str) -> Result:
    table = np.loadtxt(DATA / f"cmapss/train_{name}.txt")
    started = time.process_time()
    engines = turbofan_warnings(table)
    seconds = time.process_time() - started
    leads = [life - warned[0] for life, warned in engines if warned]
    early = sum(warned[0] < life / 4 for life, warned in engines if warned)
    return Result(
        f"Trend findings on C-MAPSS {name}, {len(table):,} rows",
        f"{len(leads)} of {len(engines)} engines warned, a median of {np.median(leads):.0f} cycles "
        f"before failure; {early} in the first quarter of life; {seconds:.1f} s",
    )


def run() -> list[Result]:
    temporary_store()
    return [_cost(), *_healthy(), _turbofans("FD001"), _turbofans("FD002")]


if __name__ == "__main__":
    print_table(run())
