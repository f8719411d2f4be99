"""Where an installation has its data and its packages. Needed before the settings can be loaded."""

import os
from importlib.util import find_spec
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("AEROVITALS_DATA_DIR") or platformdirs.user_data_dir("aerovitals")
    return Path(chosen).expanduser().resolve()


def package_folder(name: str) -> Path:
    """Without importing the package."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is not installed"
    return Path(spec.origin).parent
