"""What an installation holds after the drill, read from inside it."""

import json
from collections import defaultdict

from django.core.files.storage import default_storage

from healthapp.fleet.models import Component
from healthapp.recordings.models import File, Recording


def tally():
    observations = defaultdict(list)
    for component in Component.objects.all():
        observations[component.aircraft_id].append(component.observations.count())
    names = [file.stored_as for file in File.objects.all()]
    names += [recording.samples for recording in Recording.objects.all()]
    return json.dumps(
        {
            "outcomes": [file.outcome for file in File.objects.all()],
            "imported": [file.name for file in File.objects.filter(outcome="imported")],
            "missing": [name for name in names if not default_storage.exists(name)],
            "observations": observations,
        }
    )
