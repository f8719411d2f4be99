"""A recorder's sessions as recordings."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np

from diagnostics.flight.activity import classify
from diagnostics.readers.results import Contents
from diagnostics.samples import Samples
from healthapp.fleet.aircraft import add_missing_engines
from healthapp.fleet.reassessment import assess_new_recordings
from healthapp.recordings.copies import copies_of, count_once
from healthapp.recordings.identity import aircraft_for, recorder_of
from healthapp.recordings.models import File, Recording
from healthapp.recordings.sample_files import digest_of, store_samples


def prepare(file: File, contents: Contents) -> list[Recording]:
    """Unsaved recordings, with their samples stored. A mere power-on gives none."""
    recordings = []
    for index, session in enumerate(contents.sessions):
        activity = classify(session.samples)
        if activity.kind == "power_on":
            continue
        digest = digest_of(session.samples, session.start)
        recordings.append(
            Recording(
                file=file,
                kind=activity.kind,
                format=contents.format,
                recorder=recorder_of(contents),
                digest=digest,
                samples=store_samples(session.samples, digest),
                start=session.start,
                time=session.start or file.created_at + timedelta(microseconds=index),
                seconds=float(session.samples.time[-1]),
                running_hours=activity.running_hours,
                airborne_hours=activity.airborne_hours,
                landings=activity.landings,
                parameters=ranges(session.samples),
                meters=session.meters,
                quality=asdict(session.quality),
                simulated=contents.simulated or file.upload.simulated,
            )
        )
    return recordings


def ranges(samples: Samples) -> dict[str, dict[str, Any]]:
    """Each number's unit, least and greatest value."""
    found = {}
    for name, column in samples.columns.items():
        least, greatest = np.fmin.reduce(column), np.fmax.reduce(column)
        if name not in samples.categories and np.isfinite([least, greatest]).all():
            # Through text, so that a float32's 376.6 does not become 376.6000061.
            unit = samples.units.get(name, "")
            found[name] = {"unit": unit, "min": float(str(least)), "max": float(str(greatest))}
    return found


def save_logs(file: File, contents: Contents, recordings: list[Recording]) -> tuple[str, str]:
    if not recordings:
        return File.Outcome.NO_ENGINE_RUN, "The power was on, but no engine ran."
    aircraft = aircraft_for(file, contents)
    repeated = []
    for recording in recordings:
        recording.aircraft = aircraft
        recording.save()
        if copies := copies_of(recording):
            count_once([recording, *copies])
            repeated.append(copies[0])
    columns = {name for recording in recordings for name in recording.parameters}
    add_missing_engines(aircraft, {name.partition(".")[0] for name in columns})
    assess_new_recordings(aircraft.pk)

    if len(repeated) == len(recordings):
        what = "flight" if repeated[0].kind == Recording.Kind.FLIGHT else "ground run"
        return File.Outcome.DUPLICATE, f"This {what} is in {repeated[0].file} too, and counts once."
    if repeated:
        known = f"{len(repeated)} of its {len(recordings)} sessions"
        return File.Outcome.IMPORTED, f"{known} were here already, and count once."
    return File.Outcome.IMPORTED, ""
