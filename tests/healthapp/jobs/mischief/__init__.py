"""Settings, and an app, that add misbehaving jobs to a real installation."""

from healthapp.settings import *  # noqa: F403
from healthapp.settings import INSTALLED_APPS

INSTALLED_APPS.insert(0, __name__)
