"""What a capture's values are called. Pages import this, so it needs no numerical library."""

from diagnostics.vibration.geometry import FAULTS

MODE_WINDOW = 2_048

SHAPE = ("rms", "peak", "crest_factor", "kurtosis")
SCORES = {fault: f"{fault}_score" for fault in FAULTS}
# Eighths of the spectrum, the lowest first, in dB of the whole.
BANDS = tuple(f"spectrum_band{number}" for number in range(1, 9))
ENTROPIES = tuple(f"mode_entropy{number}" for number in range(1, 9))
MODE_SHARES = tuple(f"mode_share{number}" for number in range(1, 5))

FEATURES = (*SHAPE, *SCORES.values(), *BANDS, *MODE_SHARES, *ENTROPIES[:4])
