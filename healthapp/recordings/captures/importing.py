"""From a vibration file to the captures of one bearing."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path, PurePosixPath

import numpy as np

from diagnostics.readers.captures.reading import read_signals
from diagnostics.readers.captures.settings import Capture, G, complete
from diagnostics.readers.captures.signals import Signals
from diagnostics.readers.results import Quality, Unreadable
from diagnostics.samples import Samples
from healthapp.fleet.models import Component
from healthapp.fleet.placement import Placement
from healthapp.fleet.reassessment import lock_component, replay_component
from healthapp.recordings.captures import bearings, queries
from healthapp.recordings.identity import (
    MOST_OPTIONS,
    answered_aircraft,
    given_component,
    which_component,
)
from healthapp.recordings.logs import ranges
from healthapp.recordings.models import File, Observation, Recording
from healthapp.recordings.sample_files import digest_of, store_samples

NEW = "new"


def read_captures(file: File, path: Path) -> Callable[[], tuple[str, str]] | None:
    """The step that saves what was read, or None if the file is not a vibration file."""
    answers = file.all_answers
    named = _named_bearing(file)
    expected = bool(named) or file.upload.template == bearings.TEMPLATE
    signals = read_signals(path, file.name, expected, str(answers.get("decimal", "")))
    if signals is None:
        return None
    bearing = named or _bearing_for(file, signals)
    prepared, refusals = [], []
    captures = complete(signals, answers, bearings.usual_settings(bearing))
    for place, capture in enumerate(captures):
        try:
            prepared.append(_prepare(file, bearing, signals, capture, place))
        except ValueError as error:
            refusals.append(f"Capture {place + 1}: {error}" if len(captures) > 1 else str(error))
    if not prepared:
        raise Unreadable(refusals[0])
    note = (
        f"Left out {len(refusals)} of {len(captures)} captures. {refusals[0]}" if refusals else ""
    )
    return lambda: _save(file, bearing, prepared, note)


def _named_bearing(file: File) -> Component | None:
    given = given_component(file)
    return bearings.bearings().filter(pk=given.pk).first() if given else None


def _bearing_for(file: File, signals: Signals) -> Component:
    """The only one on its aircraft at the time, or a new and unsaved one if that was the reply."""
    if file.all_answers.get("component") == NEW:
        return Component()
    choices = bearings.bearings().filter(retired=False).select_related("aircraft")
    if aircraft := answered_aircraft(file) or file.upload.aircraft:
        placed = Placement(aircraft.pk).at(signals.start or file.created_at)
        aboard = choices.filter(pk__in=[component.pk for _, component in placed])
        if len(aboard) == 1:
            return aboard[0]
        choices = aboard or choices
    text = "Which bearing is this vibration capture from?"
    new = {NEW: "A new bearing for each file, named after it"}
    raise which_component(text, choices[:MOST_OPTIONS], **new)


def _prepare(
    file: File, bearing: Component, signals: Signals, capture: Capture, place: int
) -> Observation:
    from healthapp.recordings.captures.analysis import analyse  # which loads numba

    signal = capture.channels[capture.channel]
    time = capture.start or file.created_at + timedelta(microseconds=place)
    settings = {
        "sample_rate": capture.sample_rate,
        "rpm": capture.rpm,
        "channel": capture.channel,
        "channels": list(capture.channels),
        "orders": signals.orders,
    }
    observation = Observation(
        component=bearing,
        source=Observation.Source.CAPTURE,
        order=time.timestamp(),
        time=time,
        detail={"settings": settings},
    )
    analyse(observation, signal)
    clock = np.arange(len(signal)) / capture.sample_rate
    samples = Samples(clock, capture.channels, dict.fromkeys(capture.channels, G))
    observation.recording = Recording(
        file=file,
        kind=Recording.Kind.CAPTURE,
        format=signals.format,
        # The signal alone: under another name or at another stated rate it is still the same.
        digest=digest_of(replace(samples, time=clock[:0], columns={"": signal}, units={}), None),
        samples=store_samples(samples, digest_of(samples, None)),
        start=capture.start,
        time=time,
        seconds=len(signal) / capture.sample_rate,
        parameters=ranges(samples),
        quality=asdict(Quality(assumptions=capture.assumptions)),
        simulated=signals.simulated or file.upload.simulated,
        assessed=True,
    )
    return observation


def _save(
    file: File, bearing: Component, prepared: list[Observation], note: str
) -> tuple[str, str]:
    if bearing.pk is None:
        name = PurePosixPath(file.name).stem[:100].strip() or "Bearing"
        bearing = bearings.add_bearing(None, name, simulated=prepared[0].recording.simulated)
    lock_component(bearing)
    bearing.refresh_from_db()
    digests = [each.recording.digest for each in prepared]
    earlier = queries.captures().filter(component=bearing, recording__digest__in=digests)
    known = dict(earlier.values_list("recording__digest", "recording__file__name"))
    for observation in prepared:  # a second copy is kept too, in case the first is withdrawn
        recording = observation.recording
        observation.counted = recording.counted = recording.digest not in known
        known.setdefault(recording.digest, file.name)
        recording.aircraft_id = bearing.aircraft_id
        recording.save()
        observation.component, observation.recording = bearing, recording
    Observation.objects.bulk_create(prepared)
    new = [observation for observation in prepared if observation.counted]
    if not new:
        return File.Outcome.DUPLICATE, f"This capture is in {known[digests[0]]}, and counts once."
    replay_component(bearing.pk, min(each.order for each in new))
    if any(map(queries.is_stale, new)):  # its geometry changed while the file was read
        bearings.analyse_again(bearing.pk)
    if repeated := len(prepared) - len(new):
        note = f"{repeated} of its captures were here already, and count once. {note}".strip()
    return File.Outcome.IMPORTED, note
