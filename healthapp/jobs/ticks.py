"""The periodic tick: recovers what was lost, and runs every app's periodic work."""

from django.conf import settings

from healthapp.jobs.delivery import resend_lost
from healthapp.jobs.leases import recover_expired
from healthapp.jobs.presence import SCHEDULER, report_alive
from healthapp.jobs.registry import periodic_functions
from healthapp.jobs.threads import attempt
from healthapp.storage import remove_leftovers


def tick() -> None:
    attempt(recover_expired)
    if settings.BROKER_URL:
        attempt(resend_lost)
    for duty in [remove_leftovers, *periodic_functions(), _report_tick]:
        attempt(duty)


def _report_tick() -> None:
    report_alive(SCHEDULER, slots=0)
