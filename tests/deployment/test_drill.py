"""Uploads logs while processes are killed, Redis is lost and database connections are dropped.

The full drill: python3 manage.py test tests/deployment/test_drill.py --drill-files 200 -s
"""

import contextlib
import itertools
import os
import signal
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psycopg2
import requests

from tests.deployment.flights import add_aircraft, simulated_log
from tests.fixtures.processes import descendants, wait_until

FILES_PER_FAULT = 4
AIRCRAFT = ["N1TEST", "N2TEST"]
LEASE_SECONDS = "4"
TALLY = "from tests.deployment.tally import tally; print(tally())"


def patiently(call):
    """As a client must: tries again while the server is away."""

    def attempt():
        with contextlib.suppress(requests.RequestException):
            return [call()]
        return None

    return wait_until(attempt, "an answer")[0]


def send(api, aircraft, logs):
    def post():
        files = [("file", log) for log in logs]
        response = api.request("POST", "uploads/", data={"aircraft": aircraft}, files=files)
        response.raise_for_status()
        return response.json()["id"]

    return patiently(post)


def jobs(api, state):
    return patiently(lambda: api.every("jobs/", state=state))


def active_jobs(api):
    return jobs(api, "queued") + jobs(api, "running")


def await_running_job(connect, sending):
    """Jobs take milliseconds, so only a close watch on their table lets a fault strike one."""
    with contextlib.closing(connect()) as database:
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            all_sent, cursor = sending.done(), database.cursor()
            cursor.execute("SELECT state FROM jobs_job WHERE state IN ('queued', 'running')")
            states = cursor.fetchall()
            if ("running",) in states or (all_sent and not states):
                return
            time.sleep(0.002)
    raise AssertionError("no job started")


def drill(server, connect, faults, file_count):
    api = server.client()
    ids = {name: add_aircraft(api, name) for name in AIRCRAFT}
    numbers = range(file_count)
    batches = [numbers[first:][:FILES_PER_FAULT] for first in numbers[::FILES_PER_FAULT]]
    assert len(batches) >= len(faults) and file_count % FILES_PER_FAULT == 0
    uploads, sent, struck = [], Counter(), Counter()
    with ThreadPoolExecutor(1) as sender:
        # Latest first, so that every upload also rewrites its aircraft's past.
        for turn, (batch, fault) in enumerate(zip(batches[::-1], itertools.cycle(faults))):
            name = AIRCRAFT[turn % 2]
            logs = [(f"{number}.csv", simulated_log(number, name)) for number in batch]
            sent[ids[name]] += len(logs)
            # A job rightly fails at its third lost try, so it is let recover from each.
            wait_until(lambda: all(job["lost_tries"] == 0 for job in active_jobs(api)), "recovery")
            halves = [sender.submit(send, api, ids[name], logs[half::2]) for half in (0, 1)]
            await_running_job(connect, halves[-1])
            fault()
            struck[fault.__name__] += 1
            uploads += [half.result() for half in halves]

    def states():
        return {patiently(lambda pk=pk: api.get(f"uploads/{pk}/"))["state"] for pk in uploads}

    wait_until(lambda: not active_jobs(api) and states() == {"done"}, "the imports", 600)
    assert jobs(api, "failed") == []
    tally = server.python(TALLY)
    # An upload whose answer was lost is sent again, and then holds duplicates.
    assert set(tally["outcomes"]) <= {"imported", "duplicate"}
    assert sorted(tally["imported"]) == sorted(f"{number}.csv" for number in numbers)
    assert tally["missing"] == []
    for aircraft, count in sent.items():
        assert api.get("recordings/", aircraft=aircraft)["count"] == count
        assert set(tally["observations"][str(aircraft)]) == {count}
    repeated = sum(job["lost_tries"] > 0 for job in jobs(api, "succeeded"))
    print(f"{file_count} files imported once each; {repeated} jobs lost a try; {dict(struck)}")


def test_embedded(start_server, drill_files):
    server = start_server()

    def kill_worker():
        for pid in wait_until(lambda: descendants(server.process.pid), "a worker"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def kill_web():
        server.process.kill()
        server.process.wait()
        server.start()

    def kill_both():
        kill_worker()
        kill_web()

    connect = partial(sqlite3.connect, server.data_dir / "aerovitals.sqlite3", timeout=20)
    drill(server, connect, [kill_worker, kill_web, kill_both], drill_files)


def test_production(production, postgres, redis_server, drill_files):
    production.environment["AEROVITALS_JOB_LEASE_SECONDS"] = LEASE_SECONDS
    production.start()

    def kill_worker():
        production.kill("worker")
        production.start_service("worker")

    def kill_web_and_scheduler():
        for name in ("web", "scheduler"):
            production.kill(name)
            production.start_service(name)

    def kill_pool_process():
        pool = wait_until(lambda: descendants(production.processes["worker"].pid), "the pool")
        os.kill(pool[0], signal.SIGKILL)

    def restart_redis():
        redis_server.kill()
        redis_server.start()

    faults = [kill_worker, redis_server.empty, postgres.drop_connections]
    faults += [kill_web_and_scheduler, restart_redis, kill_pool_process]
    drill(production, partial(psycopg2.connect, postgres.url), faults, drill_files)
