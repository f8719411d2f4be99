"""Simulated bearings on a test bench: most are sound, and some wear."""

import io
from datetime import timedelta
from typing import Any

import numpy as np
from django.utils import timezone

from diagnostics.simulation.bearings import simulate_capture
from diagnostics.vibration.geometry import FAULTS
from healthapp.accounts.models import User
from healthapp.jobs.running import run_pending
from healthapp.learning import capture_models, versions
from healthapp.recordings.captures.bearings import add_bearing
from healthapp.recordings.labels import label_observations
from healthapp.recordings.uploads import start_upload

# The severity of each fault, week by week.
SOUND, WEARING, WORN = [0.0] * 6, [0, 0, 0, 0.3, 0.6, 1.0], [0.35, 0.45, 0.6, 0.7, 0.9, 1.1]
BEARINGS = [
    ("Alternator bearing A", "none", SOUND),
    ("Alternator bearing B", "none", SOUND),
    ("Starter bearing A", "none", SOUND),
    ("Alternator bearing C", "outer_race", WEARING),
    ("Starter bearing B", "outer_race", WORN),
    ("Starter bearing C", "outer_race", WORN),
]


def build(manager: User) -> None:
    geometry: dict[str, Any] = {"elements": 9, "element_diameter": 7.94, "pitch_diameter": 39.04}
    made = []
    for number, (name, fault, severities) in enumerate(BEARINGS):
        bearing = add_bearing(
            manager, name, simulated=True, sample_rate=12_000, rpm=1_800, **geometry
        )
        files = []
        for week, severity in enumerate(severities):
            day = timezone.now() - timedelta(weeks=len(severities) - 1 - week, days=2)
            content = io.BytesIO()
            np.save(content, simulate_capture(fault, severity, seconds=3, seed=10 * number + week))
            content.seek(0)
            files.append((f"bench {day:%Y-%m-%d} 0900.npy", content))
        start_upload(manager, files, component=bearing, simulated=True)
        made.append((bearing, fault, severities))
    run_pending()

    for bearing, fault, severities in made:
        for capture, severity in list(zip(bearing.observations.all(), severities, strict=True))[
            ::5
        ]:
            label_observations(manager, [capture], FAULTS[fault] if severity else "healthy")
    versions.train(manager, capture_models.define_capture_model(manager, bearing.component_type))
