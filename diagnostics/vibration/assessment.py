"""All that is made of one capture: values, findings, and the curves for its page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from diagnostics.arrays import Floats, Indices, Singles
from diagnostics.bounds import Check
from diagnostics.findings import Finding
from diagnostics.vibration.envelope import Diagnosis, diagnose_bearing
from diagnostics.vibration.features import capture_modes, capture_values
from diagnostics.vibration.geometry import FAULTS
from diagnostics.vibration.names import SCORES
from diagnostics.vibration.signals import usable_signal

NO_GEOMETRY = "The bearing's geometry is not known. A manager can enter it."
UNEXPLAINED = "Unexplained impacts"
CURVE_POINTS = 1_500

_INSPECT = (
    "Turn the bearing by hand for roughness and play, and look for metal in its oil or grease"
)
_CAUSES = {
    "inner_race": "Spalling of the inner race: also check its fit on the shaft, and the alignment",
    "outer_race": "Spalling or dents in the outer race: also check its seat in the housing",
    "rolling_element": "A spalled ball or roller: also check for dirt and lack of lubricant",
    "cage": "A worn or broken cage, or a damaged ball or roller that it carries",
}


@dataclass(frozen=True)
class CaptureAssessment:
    diagnosis: Diagnosis
    values: dict[str, float]
    findings: list[Finding]
    checks: list[Check]
    curves: dict[str, Singles]  # (x, y) of each, and the rows of "modes"


def assess_capture(
    signal: ArrayLike, sample_rate: float, rpm: float, orders: Mapping[str, float]
) -> CaptureAssessment:
    """Without orders it gives the level and features alone. Raises ValueError if unusable."""
    samples = usable_signal(signal)
    diagnosis = Diagnosis("unclear", NO_GEOMETRY)
    if orders:
        diagnosis = diagnose_bearing(samples, sample_rate, rpm, orders)
    centred = samples - samples.mean()
    modes = capture_modes(centred)
    values = capture_values(centred, modes, diagnosis.scores)
    judged = diagnosis.fault != "unclear"
    return CaptureAssessment(
        diagnosis,
        {name: float(f"{value:.5g}") for name, value in values.items()} | {"rpm": rpm},
        _findings(diagnosis, len(samples) / sample_rate),
        [
            Check(rule, judged, True, "" if judged else diagnosis.reason)
            for rule in (*map(_rule, orders), UNEXPLAINED)
        ],
        _curves(centred, sample_rate, diagnosis) | {"modes": modes.astype(np.float32)},
    )


def _rule(fault: str) -> str:
    return f"{FAULTS[fault].capitalize()} fault"


def _findings(diagnosis: Diagnosis, seconds: float) -> list[Finding]:
    fault, reason = diagnosis.fault, diagnosis.reason
    if diagnosis.suspect:
        return [Finding("model", UNEXPLAINED, "notify", (), reason, 0, seconds, causes=(_INSPECT,))]
    if fault not in FAULTS:
        return []
    damaged = "cage, or a rolling element," if fault == "cage" else FAULTS[fault]
    return [
        Finding(
            "model",
            _rule(fault),
            "alarm",
            (SCORES[fault],),
            f"The {damaged} looks damaged. {reason}",
            seconds=seconds,
            value=round(diagnosis.scores[fault], 1),
            unit="percent",
            causes=(_CAUSES[fault], _INSPECT),
        )
    ]


def _curves(signal: Floats, sample_rate: float, diagnosis: Diagnosis) -> dict[str, Singles]:
    window = np.hanning(len(signal))
    amplitudes = 2 * np.abs(fft.rfft(signal * window)) / window.sum()
    return {
        "waveform": _peaks(signal, 1 / sample_rate, np.argmin, np.argmax),
        "spectrum": _peaks(amplitudes, sample_rate / len(signal), np.argmax),
        "envelope": _peaks(diagnosis.spectrum, diagnosis.resolution, np.argmax),
    }


def _peaks(values: Floats, step: float, *picks: Callable[..., Indices]) -> Singles:
    """Few enough points to draw, with none of the peaks lost."""
    width = len(values) // CURVE_POINTS + 1
    blocks = values[: len(values) // width * width].reshape(-1, width)
    kept = np.unique([pick(blocks, axis=1) + width * np.arange(len(blocks)) for pick in picks])
    return np.array([kept * step, values[kept]], dtype=np.float32)
