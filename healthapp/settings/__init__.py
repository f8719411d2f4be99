"""Settings, read from AEROVITALS_* variables. docs/settings.md lists them."""

from healthapp.settings.core import *  # noqa: F403
from healthapp.settings.interfaces import *  # noqa: F403
from healthapp.settings.jobs import *  # noqa: F403
from healthapp.settings.network import *  # noqa: F403
