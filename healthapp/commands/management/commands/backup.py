from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from healthapp.commands.backups.writing import write_backup


class Command(BaseCommand):
    help = "Writes the database and the stored files to one zip. The system may stay in use."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a new file, or a folder to put a dated one in")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        if path.is_dir():
            path /= f"aerovitals-{timezone.now():%Y%m%dT%H%M%SZ}.zip"
        if path.exists():
            raise CommandError(f"{path} exists already. Choose another name, or give a folder.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            rows, files = write_backup(path)
        except OSError as error:
            raise CommandError(f"The backup could not be written: {error}") from error
        self.stdout.write(f"Backed up {rows:,} rows and {files:,} files to {path}")
