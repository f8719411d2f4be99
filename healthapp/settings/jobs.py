"""Workers and their broker."""

import math
import os

from healthapp.settings.environment import address, positive

BROKER_URL = address("BROKER_URL", "redis", "rediss")
_CORES = os.cpu_count() or 1
WORKER_SLOTS = math.ceil(positive("WORKER_SLOTS", min(max(2, _CORES), 8)))
WORKER_PROCESSES = min(math.ceil(positive("WORKER_PROCESSES", min(_CORES, 4))), WORKER_SLOTS)
JOB_LEASE_SECONDS = positive("JOB_LEASE_SECONDS", 30.0)
JOB_TIME_LIMIT_SECONDS = positive("JOB_TIME_LIMIT_SECONDS", 2 * 3600.0)
TICK_SECONDS = JOB_LEASE_SECONDS / 6
