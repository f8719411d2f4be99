"""Fills in a capture's observation: at import, and again when its geometry or settings change."""

from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics.bounds import Check
from diagnostics.vibration.assessment import UNEXPLAINED, assess_capture
from healthapp.fleet.reassessment import replay_component
from healthapp.jobs.running import Run
from healthapp.recordings.captures.curves import store_curves
from healthapp.recordings.captures.queries import basis_of, captures, is_stale
from healthapp.recordings.models import Observation, Recording
from healthapp.recordings.sample_files import load_samples

_NO_DIAGNOSIS: dict[str, Any] = {"fault": "unclear", "frequencies": {}, "band": None, "curves": ""}


def analyse(capture: Observation, signal: NDArray[np.float32]) -> None:
    """Sets its values and detail, unsaved. Raises ValueError for a signal that cannot be used."""
    basis = basis_of(capture)
    result = assess_capture(signal, basis["sample_rate"], basis["rpm"], basis["orders"])
    kept = ("fault", "reason", "frequencies", "band")
    capture.values = result.values
    capture.detail |= {
        "findings": [asdict(finding) for finding in result.findings],
        "checks": [asdict(check) for check in result.checks],
        "diagnosis": {name: getattr(result.diagnosis, name) for name in kept}
        | {"basis": basis, "curves": store_curves(result.curves)},
    }


def analyse_stale(run: Run, component_id: int) -> None:
    stale = [each for each in captures().filter(component=component_id) if is_stale(each)]
    for done, capture in enumerate(stale):
        run.progress(done / len(stale), "Diagnosing the captures again")
        settings = capture.detail["settings"]
        signal = load_samples(capture.recording.samples).columns[settings["channel"]]
        try:
            analyse(capture, signal)
        except ValueError as error:
            capture.values = {}
            capture.detail |= _unusable(capture, str(error))
        with run.commit():
            seconds = len(signal) / settings["sample_rate"]
            Recording.objects.filter(pk=capture.recording_id).update(seconds=seconds)
            # One that was corrected meanwhile is left to the job which that queued.
            row = Observation.objects.select_for_update(no_key=True).get(pk=capture.pk)
            if row.detail["settings"] == settings:
                capture.save(update_fields=["values", "detail"])
            replay_component(component_id, capture.order)


def _unusable(capture: Observation, reason: str) -> dict[str, Any]:
    return {
        "findings": [],
        "checks": [asdict(Check(UNEXPLAINED, False, True, reason))],
        "diagnosis": _NO_DIAGNOSIS | {"reason": reason, "basis": basis_of(capture)},
    }
