"""The variables and folders that the other settings are made from."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import environ

from healthapp.folders import data_folder

# Compose passes an unset variable on as an empty one.
for _name in [name for name in os.environ if name.startswith("AEROVITALS_")]:
    if not os.environ[_name]:
        del os.environ[_name]

env = environ.Env()
env.prefix = "AEROVITALS_"

DATA_DIR = data_folder()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

_package = Path(__file__).resolve().parent.parent
# A wheel holds templates/ and static/ inside the package; a checkout, beside it.
ASSETS_DIR = _package if (_package / "templates").is_dir() else _package.parent


def generated_secret_key() -> str:
    path = DATA_DIR / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=DATA_DIR) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # Of several processes that start together, the first to link wins.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
