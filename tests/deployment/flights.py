"""Simulated logs to send to a real installation."""

from datetime import UTC, datetime, timedelta

from diagnostics.simulation.flights import simulate_log
from tests.fixtures.processes import wait_until

AIRFRAME = "cessna-172s"


def simulated_log(number, aircraft="1"):
    start = datetime(2024, 1, 1, 9, tzinfo=UTC) + timedelta(hours=6 * number)
    return simulate_log(AIRFRAME, start, number, aircraft=aircraft, minutes=15)


def add_aircraft(api, registration):
    return api.post("aircraft/", json={"registration": registration, "template": AIRFRAME})["id"]


def import_flight(api):
    """Takes one flight from upload to assessment, and returns its aircraft's id."""
    aircraft = add_aircraft(api, "N1TEST")
    files = {"file": ("flight.csv", simulated_log(0))}
    upload = f"uploads/{api.post('uploads/', data={'aircraft': aircraft}, files=files)['id']}/"
    wait_until(lambda: api.get(upload)["state"] == "done", "the import")
    assert [file["outcome"] for file in api.get(upload)["files"]] == ["imported"]
    return aircraft
