"""Workers and their broker."""

import os

from healthapp.settings.environment import env

BROKER_URL = env.str("BROKER_URL", "")
WORKER_SLOTS = env.int("WORKER_SLOTS", min(max(2, os.cpu_count() or 1), 8))
JOB_LEASE_SECONDS = env.float("JOB_LEASE_SECONDS", 30.0)
JOB_TIME_LIMIT_SECONDS = env.float("JOB_TIME_LIMIT_SECONDS", 2 * 3600.0)
TICK_SECONDS = JOB_LEASE_SECONDS / 6
