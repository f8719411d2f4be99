import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "healthapp.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018  Loads the pages before the first visitor.
# What is loaded by now stays. Searching it for garbage would hold up an occasional page for 0.1 s.
gc.freeze()
