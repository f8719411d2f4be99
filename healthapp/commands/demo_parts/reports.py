"""Two schedules, and a report of each kind to read."""

from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft
from healthapp.reports.issuing import request_report
from healthapp.reports.models import Kind
from healthapp.reports.schedules import add_schedule, send_now

RECIPIENTS = ["engineering@example.invalid"]


def build(manager: User) -> None:
    add_schedule(manager, Kind.RELIABILITY, "0 7 1 * *", RECIPIENTS, "Europe/London")
    send_now(manager, add_schedule(manager, Kind.MIS, "0 7 * * 1", RECIPIENTS, "Europe/London"))
    request_report(manager, Kind.RELIABILITY)
    request_report(manager, Kind.MAINTENANCE)
    request_report(manager, Kind.HEALTH, Aircraft.objects.get(registration="SIM-01"))
