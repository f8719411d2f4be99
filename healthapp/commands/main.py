"""The `aerovitals` command: chooses the store that a command works on, then hands over."""

import os
import sys
import tempfile

from healthapp.folders import data_folder


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "healthapp.settings")
    # The thread pool supplies the parallelism; idle BLAS threads would only spin against it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    command, *arguments = sys.argv[1:] or ["help"]
    if command == "assess":
        with tempfile.TemporaryDirectory(prefix="aerovitals-") as folder:
            _use_only(folder)
            _create_throwaway_store()
            _run_django_command()
        return
    if command == "up" and "--demo" in arguments:
        _use_only(str(data_folder() / "demo"), keeping=("URL", "ALLOWED_HOSTS", "LOG_LEVEL"))
        os.environ["AEROVITALS_DEMO"] = "true"
    if command in ("adduser", "token", "resetlink"):
        _upgrade_store()
    _run_django_command()


def _upgrade_store() -> None:
    import django
    from django.core.management.base import CommandError

    django.setup()
    from healthapp.commands.schema import upgrade

    try:
        upgrade()
    except CommandError as error:
        sys.exit(str(error))


def _use_only(folder: str, keeping: tuple[str, ...] = ()) -> None:
    """Cuts this process off from the installation's database, broker, bucket and mail."""
    for name in list(os.environ):
        if name.startswith("AEROVITALS_") and name.removeprefix("AEROVITALS_") not in keeping:
            del os.environ[name]
    os.environ["AEROVITALS_DATA_DIR"] = folder


def _create_throwaway_store() -> None:
    import django
    from django.apps import apps
    from django.db import connection

    os.environ["DJANGO_SETTINGS_MODULE"] = "healthapp.settings.throwaway"
    django.setup()
    # Far quicker than replaying the migrations.
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)


def _run_django_command() -> None:
    from django.core.management import execute_from_command_line

    execute_from_command_line(["aerovitals", *sys.argv[1:]])
