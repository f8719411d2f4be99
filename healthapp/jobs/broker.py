"""The Celery app, and the messages that go through it. A message carries only a job's id."""

import logging
import os
import time

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

JOBS, TICK = "aerovitals.jobs", "aerovitals.tick"  # Each names a task and its queue.
UNREACHABLE = (OperationalError, RedisError, OSError)

logger = logging.getLogger(__name__)
_failed_at = -float("inf")

os.environ.pop("CELERY_BROKER_URL", None)  # Another program's, which Celery would prefer.
app = Celery("aerovitals", broker=settings.BROKER_URL or "memory://localhost")
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    task_queues={JOBS: {"routing_key": JOBS}, TICK: {"routing_key": TICK}},
    task_default_queue=JOBS,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    worker_concurrency=settings.WORKER_SLOTS,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    beat_schedule={
        "tick": {
            "task": TICK,
            "schedule": settings.TICK_SECONDS,
            "options": {"queue": TICK, "expires": settings.JOB_LEASE_SECONDS},
        }
    },
    CELERY_DB_REUSE_MAX=10_000,  # Otherwise each job opens a new database connection.
)
if settings.BROKER_URL:
    app.conf.update(
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_time_limit=settings.JOB_TIME_LIMIT_SECONDS,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_transport_options={
            "visibility_timeout": settings.JOB_TIME_LIMIT_SECONDS + 600,
            "socket_connect_timeout": 1,
            "socket_timeout": 5,
        },
    )
else:
    # The feeder sends no more than the worker can take.
    app.conf.update(
        worker_prefetch_multiplier=0, broker_transport_options={"polling_interval": 0.01}
    )


def send(job_id: int) -> bool:
    """Never raises for want of a broker: the job is safe in its table, and the tick resends."""
    global _failed_at
    # Or else each file of an upload would wait out its own timeout.
    if time.monotonic() - _failed_at < settings.TICK_SECONDS:
        return False
    try:
        app.send_task(JOBS, args=[job_id], queue=JOBS, ignore_result=True)
    except UNREACHABLE as error:
        logger.warning("Job %s waits for the broker: %s", job_id, error)
        _failed_at = time.monotonic()
        return False
    return True


def waiting_messages() -> int | None:
    """How many messages no worker has taken, or None if the broker cannot be reached."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            queue = app.amqp.queues[JOBS].bind(connection.default_channel)
            return int(queue.queue_declare().message_count)
    except UNREACHABLE:
        return None
