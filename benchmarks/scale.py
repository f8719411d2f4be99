"""A large fleet on PostgreSQL: every page and list, twenty users at once, and a second worker.

It needs `redis-server` on the PATH, and a PostgreSQL server on which it may create a database:
AEROVITALS_TEST_POSTGRES_URL, or else the local one. That takes about 4 GB until it is dropped.
"""

import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

import django
import numpy as np
import requests

from benchmarks.harness import Result, print_table
from diagnostics.simulation.flights import simulate_log
from tests.fixtures.compose import Production
from tests.fixtures.processes import Client, wait_until
from tests.fixtures.services import Postgres, Redis, is_listening

TARGET_SECONDS = 0.2
REPEATS = 20
USERS, SECONDS_BETWEEN_CLICKS = 20, 1.0
AIRCRAFT_FLOWN, FLIGHTS_EACH = 6, 30

# The compose file's commands, but with one slot for each worker.
_WORKER = "celery --app healthapp.celery worker --concurrency 1 --hostname"
COMMANDS = {
    "web": "gunicorn healthapp.wsgi --bind 127.0.0.1:8000 -k gthread --workers 2 --threads 8",
    "scheduler": "celery --app healthapp.celery beat --scheduler celery.beat.Scheduler",
    "first": f"{_WORKER} first",
    "second": f"{_WORKER} second",
}


@contextmanager
def installation() -> Iterator[Any]:
    """Empty and not started. This process's Django works on it too."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="aerovitals-")))
        postgres = Postgres(os.environ.get("AEROVITALS_TEST_POSTGRES_URL", "postgres:///postgres"))
        stack.callback(postgres.remove)
        stack.callback((redis := Redis(folder)).kill)
        services = {name: {"command": command.split()} for name, command in COMMANDS.items()}
        site = Production(folder, services, DATABASE_URL=postgres.url, LOG_LEVEL="WARNING")
        stack.callback(site.stop)
        os.environ.clear()
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="healthapp.settings")
        os.environ.update(AEROVITALS_DEMO="true")
        django.setup()
        site.environment["AEROVITALS_BROKER_URL"] = redis.url
        yield site


def seed() -> Result:
    from django.apps import apps
    from django.core.management import call_command

    from benchmarks.large_fleet import grow
    from healthapp.jobs.overview import overview

    call_command("migrate", verbosity=0)
    call_command("demo", stdout=sys.stderr)
    grow()
    tables = apps.get_models()
    sizes = {each.__name__: each._base_manager.count() for each in tables}
    ranked = sorted(sizes.items(), key=lambda size: -size[1])
    words = ", ".join(f"{name} {rows:,}" for name, rows in ranked if rows >= 500)
    return Result("The large fleet", f"{words}: {overview().database_bytes / 1e9:.1f} GB")


def browser(role: str) -> requests.Session:
    """Logged in for pages and the API alike."""
    from django import test

    from healthapp.accounts.models import User

    client, session = test.Client(), requests.Session()
    client.force_login(User.objects.get(username=role), "django.contrib.auth.backends.ModelBackend")
    session.cookies["sessionid"] = client.cookies["sessionid"].value
    return session


def visit(session: requests.Session, url: str) -> tuple[float, int]:
    started = time.perf_counter()
    status = session.get(url, allow_redirects=False, timeout=60).status_code
    return time.perf_counter() - started, status


def time_pages(site: Any) -> tuple[list[Result], list[str]]:
    """Asks for each address once, and times again and again any that took half the target."""
    from tests.scale.addresses import addresses

    session, seconds, broken, routes = browser("admin"), {}, [], set()
    for route, paths in addresses().items():
        for path in paths:
            taken, status = visit(session, site.url + path)
            if status >= 500:
                broken.append(path)
            if status == 200:
                routes.add(route)
                seconds[path] = taken
    for path in [path for path, taken in seconds.items() if taken > TARGET_SECONDS / 2]:
        again = [visit(session, site.url + path)[0] for _ in range(2)]
        if max(again) > TARGET_SECONDS / 2:
            again += [visit(session, site.url + path)[0] for _ in range(REPEATS - 2)]
        seconds[path] = float(np.percentile(again, 95))
    ranked = sorted(seconds, key=seconds.__getitem__, reverse=True)
    over = sum(taken >= TARGET_SECONDS for taken in seconds.values())
    work = f"{len(routes)} pages and API lists, at {len(seconds)} addresses"
    median = f"median {np.median(list(seconds.values())) * 1000:.0f} ms"
    ours = f"{median}; {over} over the target, {len(broken)} errors {' '.join(broken)}".strip()
    target = "each under 200 ms at the 95th percentile"
    results = [Result(work, ours, "", target, not over and not broken)]
    for path in ranked[: max(over, 3)]:
        results.append(Result(f"Among the slowest: `{path}`", f"{seconds[path] * 1000:.0f} ms"))
    return results, ranked


class Flying:
    """New flights for aircraft that already have a history."""

    def __init__(self, site: Any) -> None:
        from healthapp.accounts.models import User
        from healthapp.accounts.tokens import create_token
        from healthapp.fleet.models import Aircraft

        _, token = create_token(None, User.objects.get(username="manager"))
        self.site, self.api = site, Client(site, token)
        self.fleet = iter(Aircraft.objects.filter(template="cessna-172s"))
        self.seeds = count(1_000)

    def logs(self, aircraft_count: int, flights: int) -> dict[int, list[bytes]]:
        now, logs = datetime.now(UTC), {}
        for _, aircraft in zip(range(aircraft_count), self.fleet, strict=False):
            starts = [now - timedelta(hours=1.5 * (flights - n)) for n in range(flights)]
            logs[aircraft.pk] = [
                simulate_log(
                    aircraft.template,
                    start,
                    next(self.seeds),
                    aircraft=aircraft.registration,
                    minutes=60,
                )
                for start in starts
            ]
        return logs

    def send(self, logs: dict[int, list[bytes]]) -> list[int]:
        uploads = []
        for aircraft, own in logs.items():
            files = [("file", (f"log_{number}.csv", log)) for number, log in enumerate(own)]
            about = {"answers": json.dumps({"aircraft": aircraft})}
            uploads.append(self.api.post("uploads/", data=about, files=files)["id"])
        return uploads

    def wait(self, uploads: list[int]) -> None:
        from healthapp.jobs.models import Job
        from healthapp.recordings.models import File

        active = Job.objects.filter(state__in=Job.ACTIVE)
        wait_until(lambda: not active.exists(), "the imports")
        if other := File.objects.filter(upload__in=uploads).exclude(outcome="imported").first():
            raise RuntimeError(f"Not imported: {other.outcome} {other.message}")

    def seconds_to_import(self, workers: list[str]) -> float:
        """The uploads are stored while the workers are paused, so that only their work counts."""
        groups = [self.site.processes[name].pid for name in workers]
        self.wait(self.send(self.logs(2 * len(workers), 2)))  # each loads its libraries
        for group in groups:
            os.killpg(group, signal.SIGSTOP)
        uploads = self.send(self.logs(AIRCRAFT_FLOWN, FLIGHTS_EACH))
        started = time.perf_counter()
        for group in groups:
            os.killpg(group, signal.SIGCONT)
        self.wait(uploads)
        return time.perf_counter() - started


def compare_workers(site: Any, flying: Flying) -> Result:
    from healthapp.jobs.models import Worker

    seconds = []
    for workers in (["first"], ["first", "second"]):
        site.start_service(workers[-1])
        wait_until(Worker.objects.filter(name__endswith=workers[-1]).exists, "a worker")
        seconds.append(flying.seconds_to_import(workers))
    one, two = seconds
    work = f"Import and assess {AIRCRAFT_FLOWN * FLIGHTS_EACH} one-hour flights with two workers"
    ours = f"{two:.1f} s: {one / two:.2f}×"
    return Result(work, ours, f"one worker: {one:.1f} s", "1.7×", one >= 1.7 * two)


def browse_while_importing(site: Any, flying: Flying, paths: list[str]) -> Result:
    from healthapp.jobs.models import Job

    done = Event()

    def browse(number: int, session: requests.Session) -> list[tuple[float, int]]:
        random, visits = Random(number), []
        while not done.wait(random.uniform(0, 2 * SECONDS_BETWEEN_CLICKS)):
            session.close()  # or the server might close the idle connection just as it is used
            visits.append(visit(session, site.url + random.choice(paths)))
        return visits

    site.start_service("scheduler")
    logs = flying.logs(AIRCRAFT_FLOWN, FLIGHTS_EACH)
    with ThreadPoolExecutor(USERS) as pool:
        users = [pool.submit(browse, number, browser("admin")) for number in range(USERS)]
        try:
            flying.wait(flying.send(logs))
        finally:
            done.set()
    seconds, statuses = zip(*(each for user in users for each in user.result()), strict=True)
    errors = sum(status != 200 for status in statuses)
    errors += Job.objects.filter(state=Job.State.FAILED).count()
    middle, high = np.percentile(seconds, [50, 95]) * 1000
    return Result(
        f"{USERS} users click every {SECONDS_BETWEEN_CLICKS:.0f} s while both workers import",
        f"{errors} errors in {len(seconds)} requests; median {middle:.0f} ms, 95% {high:.0f} ms",
        target="no errors",
        met=not errors,
    )


def measure(site: Any) -> Iterator[Result]:
    site.start_service("web")
    wait_until(lambda: is_listening(site.port), "gunicorn")
    results, paths = time_pages(site)
    yield from results
    flying = Flying(site)
    yield compare_workers(site, flying)
    yield browse_while_importing(site, flying, paths)


def run() -> list[Result]:
    with installation() as site:
        return [seed(), *measure(site)]


if __name__ == "__main__":
    print_table(run())
