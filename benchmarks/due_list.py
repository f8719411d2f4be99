"""The due list of a large fleet: computing it afresh, and its page and API."""

import time
from datetime import timedelta
from functools import partial

from benchmarks.harness import Result, best_time, print_table
from benchmarks.reports import AIRCRAFT, PARTS, build_fleet
from benchmarks.store import temporary_store

TARGET_SECONDS = 0.2


def add_intervals() -> None:
    """Two for every type, of which every component has had both."""
    from django.utils import timezone

    from healthapp.fleet.models import Component, ComponentType
    from healthapp.maintenance.models import Action, Interval

    intervals = {
        kind.pk: [
            Interval.objects.create(component_type=kind, name="Annual", months=12),
            Interval.objects.create(
                component_type=kind, name="Service", hours=100, months=6, meter="airframe"
            ),
        ]
        for kind in ComponentType.objects.all()
    }
    now, link = timezone.now(), Action.intervals.through
    done = Action.objects.bulk_create(
        Action(component=each, kind="inspection", time=now - timedelta(each.pk % 170))
        for each in Component.objects.all()
    )
    link.objects.bulk_create(
        link(action=action, interval=interval)
        for action in done
        for interval in intervals[action.component.component_type_id]
    )


def run() -> list[Result]:
    temporary_store()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from healthapp.accounts.models import User
    from healthapp.maintenance.due.store import due_list

    build_fleet()
    add_intervals()
    started, cpu = time.perf_counter(), time.process_time()
    with CaptureQueriesContext(connection) as queries:
        items = due_list().count()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    size = f"{AIRCRAFT} aircraft, {AIRCRAFT * PARTS:,} components, {items:,} items"
    taken = f"{seconds:.1f} s ({cpu:.1f} s of CPU), {len(queries)} queries"
    results = [Result(f"Computing the whole due list afresh: {size}", taken)]

    client = Client(SERVER_NAME="127.0.0.1")
    user = User.objects.create_user("reader", role="manager")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    for path in ("/due/", "/due/?aircraft=7", "/api/v1/due/", "/work/"):
        assert client.get(path).status_code == 200
        seconds = best_time(partial(client.get, path), repeats=10)
        met = seconds < TARGET_SECONDS
        results.append(Result(f"`{path}`", f"{seconds * 1000:.0f} ms", "", "under 200 ms", met))
    return results


if __name__ == "__main__":
    print_table(run())
