"""Settings, and an app, that add misbehaving jobs to a real installation."""

from healthapp.settings import *  # noqa: F403
from healthapp.settings import INSTALLED_APPS

INSTALLED_APPS.append(__name__)
