"""The variables and folders that the other settings are made from."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

from healthapp.folders import data_folder

# Compose passes an unset variable on as an empty one.
for _name in [name for name in os.environ if name.startswith("AEROVITALS_")]:
    if not os.environ[_name]:
        del os.environ[_name]

env = environ.Env()
env.prefix = "AEROVITALS_"


def positive(name: str, default: float) -> float:
    with contextlib.suppress(ValueError):
        if 0 < (number := float(env.str(name, str(default)))) < float("inf"):
            return number
    raise ImproperlyConfigured(f"AEROVITALS_{name} must be a number above 0.")


def address(name: str, *schemes: str, default: str = "") -> str:
    url: str = env.str(name, default)
    if url and not url.startswith(tuple(f"{scheme}://" for scheme in schemes)):
        choices = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"AEROVITALS_{name} must start with {choices}")
    return url


def choice(name: str, *choices: str, default: str) -> str:
    chosen: str = env.str(name, default).upper()
    if chosen not in choices:
        raise ImproperlyConfigured(f"AEROVITALS_{name} must be one of {', '.join(choices)}.")
    return chosen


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
