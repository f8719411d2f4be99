"""The product's settings on a temporary data folder, with no broker, bucket or real mail."""

import atexit
import os
import secrets
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="aerovitals-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("AEROVITALS_")]:
    if _name not in ("AEROVITALS_DATABASE_URL", "AEROVITALS_REAL_DATA"):
        del os.environ[_name]
os.environ["AEROVITALS_DATA_DIR"] = _folder

from healthapp.settings import *  # noqa: E402, F403
from healthapp.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
EMAIL_ENABLED = True  # pytest-django collects it in `mailoutbox`.
WHITENOISE_AUTOREFRESH = True  # Otherwise each test client lists every static file.

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if _database["ENGINE"].endswith("sqlite3"):
    # A file, because threads cannot write to one database in memory.
    _database["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"test_aerovitals_{secrets.token_hex(4)}"}
