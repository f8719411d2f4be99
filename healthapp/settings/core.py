"""Apps, database, files, mail and logs."""

from typing import Any

from healthapp.settings.environment import DATA_DIR, address, choice, env, generated_secret_key

DEBUG = False
SECRET_KEY = env.str("SECRET_KEY", "") or generated_secret_key()
DEMO = env.bool("DEMO", False)

STAGES = ["jobs", "accounts", "fleet", "recordings", "learning", "cases", "health"]
STAGES += ["maintenance", "reports"]
INSTALLED_APPS = [
    *(f"healthapp.{app}" for app in [*STAGES, "pages", "api", "commands"]),
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "django_filters",
    "django_htmx",
    "django_tables2",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
AUTH_USER_MODEL = "accounts.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": str(DATA_DIR / "aerovitals.sqlite3"),
}
if _url := address("DATABASE_URL", "postgres", "postgresql", "sqlite"):
    _database = env.db_url_config(_url)
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        # A transaction that takes the write lock late fails at once instead of waiting for it.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
# Large uploads spool beside their destination: the system's temporary folder may be memory.
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "healthapp.storage.DurableFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
S3_BUCKET = env.str("S3_BUCKET", "")
if S3_BUCKET:
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": env.str("S3_ENDPOINT_URL", None),
            "access_key": env.str("S3_ACCESS_KEY", None),
            "secret_key": env.str("S3_SECRET_KEY", None),
            "region_name": env.str("S3_REGION", None),
            "file_overwrite": False,
            "max_memory_size": 16 * 2**20,
        },
    }

_mail = address("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
EMAIL_ENABLED = bool(_mail)
vars().update(env.email_url_config(_mail or "dummymail://"))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "AeroVitals <aerovitals@localhost>")

_level = choice("LOG_LEVEL", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL", default="INFO")
LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "healthapp.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "healthapp": {"level": _level},
        "django": {"handlers": [], "level": "WARNING"},
        # A refused request's path may hold a one-time link.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
