"""Uploads as they really come: an untidy card, and a table that has to be asked about."""

import io
from datetime import timedelta

from django.utils import timezone

from diagnostics.simulation.flights import simulate_log
from healthapp.accounts.models import User
from healthapp.commands.demo_parts.flights import FLEET
from healthapp.fleet.models import Aircraft
from healthapp.recordings.uploads import start_upload
from healthapp.spreadsheets import csv_chunks

AIRCRAFT = "SIM-04"


def build(manager: User) -> None:
    aircraft = Aircraft.objects.get(registration=AIRCRAFT)
    start_upload(manager, _card(), aircraft=aircraft, simulated=True)
    engine = aircraft.components.get(position="engine1")
    start_upload(manager, [("oil analysis.csv", _oil_analysis())], component=engine, simulated=True)


def _card() -> list[tuple[str, io.BytesIO]]:
    """A ground run, a second copy of it, and a download that cannot be read."""
    start = timezone.now().replace(hour=7, minute=30, second=0, microsecond=0) - timedelta(days=3)
    run = simulate_log(
        FLEET[AIRCRAFT][0], start, 0, aircraft=AIRCRAFT, minutes=10, lesson="ground_run"
    )
    name = f"log_{start:%y%m%d_%H%M%S}_SIM"
    files = {f"{name}.csv": run, f"{name} (copy).csv": run, "download.bin": bytes(range(256)) * 8}
    return [(name, io.BytesIO(content)) for name, content in files.items()]


def _oil_analysis() -> io.BytesIO:
    """A laboratory's own column names, which the visitor is asked to confirm."""
    today = timezone.now().date()
    rows = [
        [today - timedelta(days=45 * (6 - sample)), iron, 4 + sample % 2, 6 - sample % 3]
        for sample, iron in enumerate((21, 24, 22, 25, 23, 24))
    ]
    header = ["Date", "Iron (ppm)", "Copper (ppm)", "Silicon (ppm)"]
    return io.BytesIO(b"".join(csv_chunks((header, rows))))
