import os
import signal
import sqlite3
import subprocess

import pytest
import requests

from tests.fixtures.processes import descendants, wait_until

MISCHIEF = ("nothing", "wait", "train", "kill_worker")


@pytest.fixture
def mischievous(make_server):
    def make(**variables):
        server = make_server(**variables)
        server.environment["DJANGO_SETTINGS_MODULE"] = "tests.healthapp.jobs.mischief"
        return server.start()

    return make


def enqueue(server, *calls):
    code = "; ".join(f"enqueue({call})" for call in calls)
    server.python(f"from healthapp.jobs.queue import enqueue; {code}")


def query(server, statement):
    with sqlite3.connect(server.data_dir / "aerovitals.sqlite3", timeout=20) as database:
        return database.execute(statement).fetchall()


def await_jobs(server, *expected):
    """Each job's state and number of lost tries."""
    statement = f"SELECT state, lost_tries FROM jobs_job WHERE name IN {MISCHIEF} ORDER BY id"
    wait_until(lambda: tuple(query(server, statement)) == expected, expected)


def await_end(pids):
    def states():
        command = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()

    assert pids
    wait_until(lambda: all(state.startswith("Z") for state in states()), "the workers to end")


def test_up_serves_alone_on_its_folder_and_leaves_nothing_behind(server, make_server):
    assert requests.get(f"{server.url}/healthz").json() == {"status": "ok"}
    assert requests.get(server.first_admin_link).status_code == 200
    assert (server.data_dir / "secret_key").stat().st_mode & 0o077 == 0
    assert "already running" in server.run("up", "--port", "0").stderr
    assert "is in use" in make_server().run("up", "--port", server.url.split(":")[-1]).stderr
    workers = descendants(server.process.pid)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    await_end(workers)
    assert "Traceback" not in server.log


@pytest.mark.parametrize("broker", ["embedded", "redis"])
def test_a_restart_resumes_at_once_what_a_kill_cut_short(mischievous, request, broker):
    url = request.getfixturevalue("redis_server").url if broker == "redis" else ""
    server = mischievous(BROKER_URL=url, JOB_LEASE_SECONDS=3600)
    enqueue(server, "'wait', key='k', until='go'", "'nothing', key='k'")
    await_jobs(server, ("running", 0), ("queued", 0))
    workers = descendants(server.process.pid)
    server.process.kill()
    server.process.wait()
    await_end(workers)
    (server.data_dir / "go").touch()
    server.start()
    await_jobs(server, ("succeeded", 0), ("succeeded", 0))


@pytest.mark.parametrize(("processes", "lost_beside"), [(1, 1), (2, 0)])
def test_a_job_that_kills_its_worker_fails_alone(mischievous, processes, lost_beside):
    server = mischievous(WORKER_SLOTS=2, WORKER_PROCESSES=processes)
    enqueue(server, "'wait', until='go'")
    await_jobs(server, ("running", 0))
    enqueue(server, "'kill_worker'")
    await_jobs(server, ("running", lost_beside), ("failed", 2))
    (server.data_dir / "go").touch()
    await_jobs(server, ("succeeded", lost_beside), ("failed", 2))
    assert query(server, "SELECT attempt, message FROM jobs_job WHERE state = 'failed'") == [
        (3, "Gave up after 3 tries: its worker stopped.")
    ]


def test_a_busy_worker_leaves_its_share_of_the_jobs_to_the_others(mischievous):
    server = mischievous(WORKER_SLOTS=2, WORKER_PROCESSES=2)
    enqueue(server, "'wait', until='go'", *["'nothing'"] * 40)
    await_jobs(server, ("running", 0), *[("succeeded", 0)] * 40)
    assert query(server, "SELECT slots FROM jobs_worker WHERE slots > 0") == [(1,), (1,)]


def test_on_redis_too_and_jobs_sent_while_it_is_down_still_run(mischievous, redis_server):
    server = mischievous(BROKER_URL=redis_server.url, JOB_LEASE_SECONDS=3)
    redis_server.kill()
    enqueue(server, "'kill_worker'", "'nothing'")
    redis_server.start()
    await_jobs(server, ("running", 0), ("succeeded", 0))
    (server.data_dir / "waiting").touch()
    await_jobs(server, ("failed", 2), ("succeeded", 0))


def test_long_jobs_hold_up_no_short_one_and_keep_their_lease(mischievous):
    server = mischievous(WORKER_SLOTS=2, JOB_LEASE_SECONDS=1)
    enqueue(server, "'train', until='go'")
    await_jobs(server, ("running", 0))
    enqueue(server, "'train', until='go'", "'nothing'")
    await_jobs(server, ("running", 0), ("queued", 0), ("succeeded", 0))
    lease = "SELECT lease_until FROM jobs_job WHERE id = 1"
    first = query(server, lease)
    wait_until(lambda: query(server, lease) > first, "a renewal")
    (server.data_dir / "go").touch()
    await_jobs(server, *[("succeeded", 0)] * 3)


def test_a_worker_that_wakes_late_from_the_computers_sleep_keeps_its_job(mischievous):
    server = mischievous(WORKER_SLOTS=2, WORKER_PROCESSES=2, JOB_LEASE_SECONDS=1)
    enqueue(server, *["'wait', until='go'"] * 2)
    await_jobs(server, *[("running", 0)] * 2)
    (second,) = (
        pid
        for pid in descendants(server.process.pid)
        if subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(pid)]).endswith(b" 1\n")
    )
    with sqlite3.connect(server.data_dir / "aerovitals.sqlite3", timeout=20) as database:
        database.execute("BEGIN IMMEDIATE")  # so that it is not stopped with the lock in hand
        os.kill(second, signal.SIGSTOP)
    try:
        ticked = """SELECT 1 FROM jobs_worker, jobs_job WHERE jobs_worker.name = 'scheduler'
            AND (julianday(seen_at) - julianday(lease_until)) * 86400 > 1"""
        wait_until(lambda: query(server, ticked), "a tick after its lease ran out")
    finally:
        os.kill(second, signal.SIGCONT)
    (server.data_dir / "go").touch()
    wait_until(lambda: not query(server, "SELECT 1 FROM jobs_job WHERE state != 'succeeded'"))
    assert query(server, "SELECT lost_tries FROM jobs_job") == [(0,), (0,)]


def test_a_job_that_overruns_is_stopped(mischievous):
    server = mischievous(JOB_TIME_LIMIT_SECONDS=0.2)
    enqueue(server, "'wait', until='never'")
    await_jobs(server, ("failed", 2))
    assert "time limit" in query(server, "SELECT message FROM jobs_job")[0][0]


def test_an_older_store_is_copied_first_and_a_newer_one_is_refused(make_server):
    server = make_server()
    server.command("migrate", "accounts", "--skip-checks")
    server.command("upgrade")
    server.command("upgrade")
    (copy,) = (server.data_dir / "backups").iterdir()
    apps = {app for (app,) in sqlite3.connect(copy).execute("SELECT app FROM django_migrations")}
    assert "accounts" in apps
    assert "fleet" not in apps

    query(server, "INSERT INTO django_migrations VALUES (999, 'fleet', '9999_later', '2099-01-01')")
    refusal = server.run("up", "--port", "0")
    assert refusal.returncode == 1
    assert "newer version" in refusal.stderr


def test_the_demo_keeps_apart_and_is_rebuilt_if_it_was_cut_short(make_server):
    server = make_server(DATABASE_URL="postgres:///never_opened")
    server.environment["DJANGO_SETTINGS_MODULE"] = "tests.healthapp.jobs.mischief"
    (server.data_dir / "demo").mkdir(parents=True)
    (server.data_dir / "demo" / "aerovitals.sqlite3").write_text("half built")
    for builds in (True, False):
        server.start("--demo").stop()
        assert ("Building" in server.log) == builds
        assert "Log in as nobody" in server.log
    assert [path.name for path in server.data_dir.iterdir()] == ["demo"]
