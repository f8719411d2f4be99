from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from healthapp.commands.backups.restoring import restore_backup


class Command(BaseCommand):
    help = "Loads a backup into this installation, whichever database either of them uses."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a backup, or a folder to take the newest from")
        parser.add_argument(
            "--replace", action="store_true", help="back up what is here, then replace it"
        )

    def handle(self, *args: Any, path: Path, replace: bool, **options: Any) -> None:
        if path.is_dir():
            path = max(path.glob("aerovitals-*.zip"), default=path)
        if not path.is_file():
            raise CommandError(f"There is no backup at {path}.")
        try:
            kept = restore_backup(path, replace)
        except OSError as error:
            raise CommandError(f"The backup could not be restored: {error}") from error
        if kept:
            self.stdout.write(f"What was here before is in {kept}")
        self.stdout.write(f"Restored {path}")
