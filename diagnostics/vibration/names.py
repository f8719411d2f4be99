"""What a capture's values are called. Pages import this, so it needs no numerical library."""

from diagnostics.vibration.geometry import FAULTS

MODE_WINDOW = 2_048

SHAPE = ("vibration_level", "vibration_peak", "crest_factor", "kurtosis")
SCORES = {fault: f"{fault}_score" for fault in FAULTS}
# Eighths of the spectrum, the lowest first, in dB of the whole.
BANDS = tuple(f"band_{letter}" for letter in "abcdefgh")
ENTROPIES = tuple(f"entropy_{letter}" for letter in "abcdefgh")
MODE_SHARES = tuple(f"mode_share_{letter}" for letter in "abcd")

FEATURES = (*SHAPE, *SCORES.values(), *BANDS, *MODE_SHARES, *ENTROPIES[:4])
