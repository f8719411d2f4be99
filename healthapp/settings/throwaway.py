"""Settings for `assess`, whose store lasts for one command."""

from healthapp.settings import *  # noqa: F403
from healthapp.settings import DATABASES, LOGGING

DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
LOGGING["loggers"]["healthapp"]["level"] = "ERROR"
