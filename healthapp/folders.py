"""Where an installation keeps its data. Needed before the settings can be loaded."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("AEROVITALS_DATA_DIR") or platformdirs.user_data_dir("aerovitals")
    return Path(chosen).expanduser().resolve()
