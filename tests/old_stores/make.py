"""Adds a small simulated store, as today's code writes it: `python -m tests.old_stores.make`.

Run it for each release, and commit the archive. An archive is never made again or edited.
"""

import io
import os
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
from django.core.management import call_command

from diagnostics.simulation.faults import Fault
from diagnostics.simulation.flights import simulate_log


def fill():
    from healthapp.accounts.models import User
    from healthapp.commands.demo_parts import landing_gear
    from healthapp.fleet.aircraft import add_aircraft
    from healthapp.health.alert_cases import enter_case_from
    from healthapp.health.models import Alert
    from healthapp.jobs.models import Job
    from healthapp.jobs.running import run_pending
    from healthapp.maintenance import actions
    from healthapp.recordings.uploads import start_upload
    from healthapp.reports.issuing import request_report

    manager = User.objects.create_user("admin", password=None, role="admin")
    aircraft = add_aircraft(manager, "SIM-OLD", "cessna-172s", simulated=True)
    start, faults = datetime.now(UTC) - timedelta(days=1), [Fault("dead_cylinder")]
    log = simulate_log("cessna-172s", start, 0, faults, aircraft="SIM-OLD", minutes=15)
    start_upload(manager, [("flight.csv", io.BytesIO(log))], aircraft=aircraft, simulated=True)
    landing_gear.build(manager)
    alert = Alert.objects.filter(component__aircraft=aircraft).first()
    enter_case_from(manager, alert)
    actions.record(manager, alert.component, "inspection", description="Borescope of cylinders.")
    request_report(manager, "maintenance")
    run_pending(strict=True)
    Job.objects.update(worker="")  # which names this machine


if __name__ == "__main__":
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], text=True).strip()
    os.environ.pop("AEROVITALS_DATABASE_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # an empty store in a temporary folder
    django.setup()
    call_command("migrate", verbosity=0)
    fill()
    call_command("backup", Path(__file__).with_name(f"{commit}.zip"))
