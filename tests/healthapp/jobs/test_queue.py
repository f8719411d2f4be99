import logging
import threading

import pytest
from django.core.exceptions import ValidationError
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from healthapp.jobs import registry
from healthapp.jobs.claims import claim, lose, ready, release
from healthapp.jobs.leases import recover_expired
from healthapp.jobs.models import Job, Worker
from healthapp.jobs.presence import report_alive
from healthapp.jobs.queue import cancel, enqueue, retry
from healthapp.jobs.running import Refused, execute, run_pending
from healthapp.logs import Formatter
from healthapp.storage import StorageFull


@pytest.fixture
def failures():
    return []


@pytest.fixture
def define(db, monkeypatch, failures):
    def register(function, long=False):
        runner = registry.Runner(function, long, lambda message, **_: failures.append(message))
        monkeypatch.setitem(registry._runners, function.__name__, runner)
        return function

    return register


def leave_mark(name="mark"):
    Worker.objects.create(name=name, slots=0, started_at=timezone.now(), seen_at=timezone.now())


def fresh(job):
    return Job.objects.get(pk=job.pk)


def test_jobs_run_oldest_first_and_follow_ups_last(define):
    seen = []

    @define
    def note(run, number):
        seen.append(number)
        if number == 1:
            enqueue("note", number=4)

    jobs = [enqueue("note", number=number) for number in (1, 2, 3)]
    run_pending()
    assert seen == [1, 2, 3, 4]
    assert {(fresh(job).state, fresh(job).progress) for job in jobs} == {("succeeded", 1)}


def test_a_queued_job_absorbs_only_its_repeats(db):
    first = enqueue("assess", key="a", part=1)
    assert enqueue("assess", key="a", part=1) == first
    assert enqueue("assess", key="a", part=2) != first
    assert enqueue("other", key="a", part=1) != first
    claim(first.pk, "w", 30)
    assert enqueue("assess", key="a", part=1) != first


def test_jobs_with_one_key_run_in_order_and_never_at_once(db):
    first, second, other = enqueue("a", key="k"), enqueue("b", key="k"), enqueue("c")
    assert claim(second.pk, "w", 30) is None
    assert claim(first.pk, "w", 30)
    assert claim(first.pk, "w", 30) is None
    assert claim(second.pk, "w", 30) is None
    assert list(ready()) == [other]


@pytest.mark.parametrize(("slots", "expected"), [(1, 1), (2, 1), (4, 3)])
def test_long_jobs_leave_a_slot_free(define, slots, expected):
    def train(run): ...

    define(train, long=True)
    report_alive("w", slots)
    assert sum(bool(claim(enqueue("train").pk, "w", 30)) for _ in range(5)) == expected
    short = enqueue("short")
    assert list(ready()) == [short]


@pytest.mark.parametrize("block", ["commit", "finish"])
def test_a_worker_given_up_for_dead_commits_nothing(define, block):
    @define
    def work(run):
        with getattr(run, block)():
            leave_mark(f"attempt {run.job.attempt}")

    job = enqueue("work")
    zombie = claim(job.pk, "first", -1)
    recover_expired()
    successor = claim(job.pk, "second", 30)
    recover_expired()
    execute(zombie)
    execute(successor)
    assert [mark.name for mark in Worker.objects.all()] == ["attempt 2"]
    assert fresh(job).state == "succeeded"


def test_three_lost_tries_fail_a_job_and_a_release_is_not_one(define, failures):
    define(leave_mark)
    job = enqueue("leave_mark")
    release(claim(job.pk, "w", 30))
    for state in ("queued", "queued", "failed"):
        lose(claim(job.pk, "w", 30), "its worker stopped")
        assert fresh(job).state == state
    assert failures == ["Gave up after 3 tries: its worker stopped."]
    retry(job)
    assert (job.state, job.lost_tries, job.message) == ("queued", 0, "")
    with pytest.raises(ValidationError, match="Only a failed or cancelled"):
        retry(job)


def test_cancelling_stops_a_job_at_its_next_report(define, failures):
    @define
    def work(run):
        run.progress(0.25, "A quarter")
        cancel(fresh(run.job))
        run.progress(0.5)
        leave_mark()

    job = enqueue("work")
    run_pending()
    assert (fresh(job).state, fresh(job).progress, failures) == ("cancelled", 0.25, ["Cancelled."])
    assert not Worker.objects.exists()
    with pytest.raises(ValidationError, match="already ended"):
        cancel(job)


@pytest.mark.parametrize(
    ("error", "tries", "message"),
    [
        (Refused("Too few rows."), 1, "Too few rows."),
        (StorageFull(), 1, "disk is full"),
        (OSError(28, "No space left on device"), 1, "disk is full"),
        (KeyError("/private/path"), 1, "An unexpected KeyError"),
        (OperationalError("gone"), 3, "the database could not be used"),
    ],
)
def test_a_failure_leaves_a_plain_message_and_no_effect(define, failures, error, tries, message):
    @define
    def work(run):
        with run.finish():
            leave_mark()
            raise error

    job = enqueue("work")
    run_pending()
    job = fresh(job)
    assert (job.state, job.attempt, failures) == ("failed", tries, [job.message])
    assert message in job.message
    assert "private" not in job.message
    assert not Worker.objects.exists()


def test_an_unexpected_error_beside_other_jobs_earns_one_more_try(define):
    @define
    def work(run):
        raise ImportError

    job = enqueue("work")
    execute(claim(job.pk, "w", 30), shared=True)
    assert (fresh(job).state, fresh(job).lost_tries) == ("queued", 1)
    execute(claim(job.pk, "w", 30))
    assert fresh(job).state == "failed"


def test_logs_name_the_job_and_hide_secrets(define, caplog):
    @define
    def work(run):
        logging.getLogger("x").error("redis://:s3cr@t@cache/0 /accounts/reset/MQ/abc-123/")

    caplog.handler.setFormatter(Formatter())
    job = enqueue("work")
    run_pending()
    assert f"job {job.pk} (work): redis://:***@cache/0 /accounts/reset/***\n" in caplog.text


def in_thread(function):
    def run():
        try:
            function()
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_of_many_workers_one_wins_a_key(transactional_db):
    jobs = [enqueue("work", key="k", part=number) for number in range(3)] * 2
    won = []
    for thread in [in_thread(lambda job=job: won.append(claim(job.pk, "w", 30))) for job in jobs]:
        thread.join()
    assert (len(won), len(list(filter(None, won)))) == (6, 1)


def test_an_absorbing_job_cannot_start_before_the_change_is_committed(transactional_db):
    job, seen = enqueue("work", key="k"), []
    with transaction.atomic():
        leave_mark()
        enqueue("work", key="k")
        worker = in_thread(lambda: claim(job.pk, "w", 30) and seen.append(Worker.objects.count()))
        worker.join(0.2)
    worker.join()
    assert seen == [1]
