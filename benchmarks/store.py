"""An empty installation in a temporary folder, for benchmarks that go through the services."""

import os
import tempfile
from functools import cache


@cache
def temporary_store() -> tempfile.TemporaryDirectory[str]:
    """Call it before importing any model. It lasts until the process ends."""
    from healthapp.commands.main import create_tables, load_django, use_only

    folder = tempfile.TemporaryDirectory(prefix="aerovitals-")
    use_only(folder.name, keeping=("REAL_DATA",))
    os.environ["DJANGO_SETTINGS_MODULE"] = "healthapp.settings"
    os.environ["AEROVITALS_LOG_LEVEL"] = "WARNING"
    load_django()
    create_tables()
    return folder
