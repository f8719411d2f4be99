"""All that an installation holds, read through the models and not by the backup's own code."""

import hashlib
import json

from django.apps import apps
from django.core.files.storage import default_storage

from healthapp.storage import stored_names


def as_text(value):
    return value.hex() if isinstance(value, bytes | memoryview) else str(value)


def contents():
    tables = {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }
    files = {}
    for name in stored_names():
        with default_storage.open(name) as file:
            files[name] = hashlib.sha256(file.read()).hexdigest()
    return json.dumps({"tables": tables, "files": files}, default=as_text, sort_keys=True)
