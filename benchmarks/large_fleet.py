"""Turns the demo into a large fleet, by copying its rows. Import it once Django is set up."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from healthapp.accounts.models import AuditEntry
from healthapp.cases.models import Case, Logbook
from healthapp.fleet.models import Aircraft, Component
from healthapp.jobs.models import Job
from healthapp.jobs.running import run_pending
from healthapp.jobs.ticks import tick
from healthapp.recordings.models import Observation, Upload
from healthapp.reports.models import Report, Schedule
from tests.scale.copies import copy_into_the_past, copy_rows

AIRCRAFT, COMPONENTS, OBSERVATIONS = 500, 10_000, 1_000_000
LEAST_HISTORY = 5  # times the demo's 20 flights an aircraft

_FOREIGN_KEYS_AND_INDEXES = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname,
                  pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f'
    UNION ALL
    SELECT format('DROP INDEX %I', indexname), indexdef FROM pg_indexes
    WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)
"""


def grow() -> None:
    """The aircraft get longer histories, and parts that are on no aircraft make up the numbers."""
    loose = Component.objects.filter(installations=None)
    fitted = Component.objects.exclude(installations=None)
    fleets = math.ceil(AIRCRAFT / Aircraft.objects.count())
    stores = math.ceil((COMPONENTS - fleets * fitted.count()) / loose.count())
    of_fitted = Observation.objects.filter(component__in=fitted)
    not_flown = of_fitted.exclude(source=Observation.Source.LOG)
    missing = OBSERVATIONS - stores * Observation.objects.filter(component__in=loose).count()
    missing -= fleets * not_flown.count()
    flown = fleets * (of_fitted.count() - not_flown.count())
    history = max(math.ceil(missing / flown), LEAST_HISTORY)

    of_aircraft = Upload.objects.exclude(aircraft=None)
    of_loose = Upload.objects.filter(aircraft=None).exclude(
        pk__in=not_flown.values("recording__file__upload")
    )
    everything = [each.objects.all() for each in (Job, AuditEntry, Case, Logbook, Report, Schedule)]
    with _checked_afterwards():
        copy_into_the_past(of_aircraft, history - 1)
        copy_rows(
            ([Aircraft.objects.all(), fitted, *everything], fleets - 1),
            ([loose, of_loose], stores - 1),
        )
    _tidy()
    tick()  # which plans what is due, and compares the fleet
    run_pending()
    _tidy("maintenance_plan, maintenance_dueitem")


def _tidy(tables: str = "") -> None:
    """As autovacuum would have by now."""
    if connection.vendor == "postgresql":
        connection.cursor().execute(f"VACUUM ANALYZE {tables}")


@contextmanager
def _checked_afterwards() -> Iterator[None]:
    """On PostgreSQL it is several times quicker to build indexes and check keys at the end."""
    with connection.cursor() as cursor:
        statements = []
        if connection.vendor == "postgresql":
            cursor.execute("SET maintenance_work_mem = '256MB'; SET jit = off")
            cursor.execute(_FOREIGN_KEYS_AND_INDEXES)
            statements = cursor.fetchall()
        for drop, _ in statements:
            cursor.execute(drop)
        yield
        for _, create in statements:
            cursor.execute(create)
