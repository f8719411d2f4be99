"""Making each report on a large fleet: its figures, charts, PDF and workbook, stored."""

import random
import time
from datetime import timedelta

from benchmarks.harness import Result, print_table
from benchmarks.store import temporary_store

AIRCRAFT, PARTS, FLIGHTS = 500, 20, 100
TARGET_SECONDS = 10


def build_fleet() -> None:
    """Rows are written directly, as importing 50,000 logs is another benchmark's work."""
    from django.db import connection, transaction
    from django.utils import timezone

    from healthapp.fleet.models import Aircraft, Component, ComponentType, Installation, Status
    from healthapp.recordings.models import File, Observation, Recording, Upload

    chance, now = random.Random(0), timezone.now()
    with transaction.atomic():
        file = File.objects.create(upload=Upload.objects.create(), size=0, outcome="imported")
        types = ComponentType.objects.bulk_create(
            ComponentType(name=f"Type {n}", code=f"{70 + n // 3}10") for n in range(PARTS)
        )
        fleet = Aircraft.objects.bulk_create(
            Aircraft(registration=f"B-{n:03}", status=chance.choice(Status.values), data_date=now)
            for n in range(AIRCRAFT)
        )
        parts = Component.objects.bulk_create(
            Component(component_type=kind, name=kind.name, aircraft=each, position=f"p{kind.pk}")
            for each in fleet
            for kind in types
        )
        removed = {"removal": "unscheduled", "failure_confirmed": True}
        Installation.objects.bulk_create(
            Installation(
                component=each,
                aircraft=each.aircraft,
                position=each.position,
                **(
                    {**removed, "removed_at": now - timedelta(chance.uniform(0, 200))}
                    if out
                    else {}
                ),
            )
            for each in parts
            for out in [chance.random() < 0.03]
        )
        Recording.objects.bulk_create(
            Recording(
                file=file,
                aircraft=each,
                kind=Recording.Kind.FLIGHT,
                start=start,
                time=start,
                running_hours=1.3,
                airborne_hours=1.1,
                landings=2,
                meters={"airframe.hours": 1000 - 1.4 * back},
                assessed=True,
            )
            for each in fleet
            for back in range(FLIGHTS)
            for start in [now - timedelta(days=2 * back + chance.random())]
        )
        connection.cursor().execute(
            f"INSERT INTO {Observation._meta.db_table} (component_id, recording_id, source, "
            'position, "order", time, ground_run, hours, cycles, "values", label, counted, '
            "created_at, detail, checks, flagged, memory) "
            "SELECT c.id, r.id, 'log', c.position, strftime('%s', r.time), r.time, false, 1.3, 1, "
            "'{}', '', true, r.time, '{}', '[]', '[]', '{}' "
            f"FROM {Recording._meta.db_table} r JOIN {Component._meta.db_table} c "
            "ON c.aircraft_id = r.aircraft_id"
        )
        _add_findings(chance)


def _add_findings(chance: random.Random) -> None:
    from healthapp.health.models import Alert, Finding
    from healthapp.recordings.models import Observation

    ids = chance.sample(range(1, AIRCRAFT * PARTS * FLIGHTS), 20_000)
    findings = Finding.objects.bulk_create(
        Finding(
            component_id=each.component_id,
            observation=each,
            recording_id=each.recording_id,
            aircraft_id=each.recording.aircraft_id,
            kind="limit",
            rule=f"Bound {each.pk % 3}",
            zone=chance.choice(["notify"] * 8 + ["alarm", "auto"]),
            message="Oil pressure fell to 48 psi, and was below the limit of 50 psi for 3 min.",
            order=each.order,
        )
        for each in Observation.objects.select_related("recording").in_bulk(ids).values()
    )
    Alert.objects.bulk_create(
        Alert(
            component_id=each.component_id,
            condition=f'["limit", "{each.pk}", []]',
            zone=each.zone,
            message=each.message,
            closed_at=each.observation.time if each.pk % 3 else None,
            outcome=chance.choice(Alert.HUMAN_OUTCOMES)[0] if each.pk % 3 else "",
        )
        for each in findings[::7]
    )


def run() -> list[Result]:
    temporary_store()
    from healthapp.jobs.running import run_pending
    from healthapp.reports.issuing import request_report
    from healthapp.reports.models import Kind

    build_fleet()
    size = f"{AIRCRAFT} aircraft, {AIRCRAFT * PARTS:,} components, "
    size += f"{AIRCRAFT * PARTS * FLIGHTS:,} observations"
    results = []
    for kind in (Kind.MIS, Kind.RELIABILITY, Kind.MAINTENANCE):  # the first loads the libraries
        started, cpu = time.perf_counter(), time.process_time()
        report = request_report(None, kind)
        run_pending(strict=True)
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
        report.refresh_from_db()
        assert report.issued_at, report.job and report.job.message
        target, met = f"under {TARGET_SECONDS} s", seconds < TARGET_SECONDS
        results.append(
            Result(
                f"{kind.label} as page, PDF and workbook: {size}",
                f"{seconds:.1f} s ({cpu:.1f} s of CPU)",
                target=target if kind == Kind.MIS else "",
                met=met if kind == Kind.MIS else None,
            )
        )
    return results


if __name__ == "__main__":
    print_table(run())
