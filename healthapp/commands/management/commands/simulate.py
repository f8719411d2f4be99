from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from diagnostics.simulation.bearings import simulate_capture, simulated_wav
from healthapp.commands.demo_parts.flights import simulated_logs

AIRCRAFT = "SIM-01"
FLIGHTS = 12
SAMPLE_RATE = 12_000


class Command(BaseCommand):
    help = "Writes simulated flight logs and a bearing's capture, to try AeroVitals with."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty one")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        logs, capture = folder / "logs", folder / "bearing.wav"
        try:
            if folder.is_dir() and any(folder.iterdir()):
                raise CommandError(f"{folder} is not empty. Name a new folder.")
            logs.mkdir(parents=True)
            for name, log in simulated_logs(AIRCRAFT, FLIGHTS):
                (logs / name).write_bytes(log)
            signal = simulate_capture("outer_race", sample_rate=SAMPLE_RATE)
            capture.write_bytes(simulated_wav(signal, SAMPLE_RATE))
        except OSError as error:
            raise CommandError(f"{folder}: {error.strerror}.") from error
        self.stdout.write(f"{logs}: {FLIGHTS} flights of a Cessna 172S whose cylinder 2 is failing")
        self.stdout.write(f"{capture}: a bearing at 1,800 rpm with a damaged outer race")
