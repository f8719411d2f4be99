"""The `aerovitals` command: chooses the store that a command works on, then hands over."""

import os
import sys
import tempfile

import django
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line
from django.db import connection

from healthapp.folders import data_folder

USAGE = """\
Usage: aerovitals COMMAND, or in a checkout python3 manage.py COMMAND

  up [--port N] [--demo]    run the site, a worker and the schedules
  assess FILE...            assess files or folders, and keep nothing
  simulate FOLDER           write simulated files to try it with
  adduser NAME --role ROLE  add an approved user
  token NAME                print a new API token
  resetlink NAME            print a link for setting a new password
  backup PATH               write the database and the files to one zip
  restore PATH              load such a backup
  upgrade                   only migrate the database
  test                      run the tests (in a checkout)

COMMAND --help tells more. Settings come from AEROVITALS_* variables: see docs/settings.md."""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "healthapp.settings")
    # Jobs supply the parallelism; idle BLAS threads would only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # for ° in any locale
    command, *arguments = sys.argv[1:] or ["help"]
    if command in ("help", "--help", "-h") and not arguments:
        print(USAGE)
    elif command == "assess":
        with tempfile.TemporaryDirectory(prefix="aerovitals-") as folder:
            use_only(folder)
            os.environ["DJANGO_SETTINGS_MODULE"] = "healthapp.settings.throwaway"
            load_django()
            create_tables()
            _hand_over()
    else:
        if command == "up" and "--demo" in arguments:
            use_only(str(data_folder() / "demo"), keeping=("URL", "ALLOWED_HOSTS", "LOG_LEVEL"))
            os.environ["AEROVITALS_DEMO"] = "true"
        load_django()
        if command in ("adduser", "token", "resetlink"):
            _upgrade_store()
        _hand_over()


def use_only(folder: str, keeping: tuple[str, ...] = ()) -> None:
    """Cuts this process off from the installation's database, broker, bucket and mail."""
    for name in list(os.environ):
        if name.startswith("AEROVITALS_") and name.removeprefix("AEROVITALS_") not in keeping:
            del os.environ[name]
    os.environ["AEROVITALS_DATA_DIR"] = folder


def load_django() -> None:
    try:
        django.setup()
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"AeroVitals cannot start: {error}")


def create_tables() -> None:
    """Far quicker than replaying the migrations."""
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)


def _upgrade_store() -> None:
    from healthapp.commands.schema import upgrade

    try:
        upgrade()
    except CommandError as error:
        sys.exit(str(error))


def _hand_over() -> None:
    execute_from_command_line(["aerovitals", *sys.argv[1:]])
