"""Threads that repeat one duty for as long as a worker lives."""

import logging
import threading
from collections.abc import Callable

from django.db import close_old_connections, connection

from healthapp.jobs.queue import is_transient

logger = logging.getLogger(__name__)


def attempt(duty: Callable[[], object]) -> bool:
    """Does a duty that will come round again, so that its failure is only logged."""
    try:
        duty()
    except Exception as error:
        if is_transient(error):
            logger.warning("%s could not use the database: %s", duty.__name__, str(error).strip())
            connection.close()
        else:
            logger.exception("%s failed", duty.__name__)
        return False
    return True


def repeat(duty: Callable[[], object], seconds: float) -> threading.Event:
    """Starts a thread that does the duty at each interval, or sooner when the event is set."""
    wake = threading.Event()

    def loop() -> None:
        while True:
            wake.clear()
            close_old_connections()
            wake.wait(seconds if attempt(duty) else max(seconds, 1))

    threading.Thread(target=loop, name=duty.__name__, daemon=True).start()
    return wake
