"""What a vibration file holds, before anyone has said what it leaves out."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from diagnostics.readers.results import Unreadable

MOST_FILE_BYTES = 256 << 20
MOST_SAMPLES = 4_000_000  # of one channel
MOST_VALUES = 24_000_000
MOST_CHANNELS = 32
MOST_CAPTURES = 1_000

# As `columns.squeeze` spells them.
RATE_NAMES = r"fs|sr|sampl(e|ing)(rate|freq(uency)?)(hz)?|samplespersecond"
RPM_NAMES = r".*rpm|(shaft|rotation(al)?|motor)?speed"
SIMULATED_WAV = b"LIST\x16\0\0\0INFOICMT\x0a\0\0\0SIMULATED\0"  # a chunk with that comment


@dataclass
class Signals:
    format: str
    channels: dict[str, NDArray[np.float32]]
    sample_rate: float | None = None
    rpm: float | None = None
    units: dict[str, str] = field(default_factory=dict)  # of the channels that name theirs
    start: datetime | None = None
    orders: dict[str, float] = field(default_factory=dict)
    may_be_series: bool = False  # the rows of one array, which may be captures and not channels
    assumptions: list[str] = field(default_factory=list)
    simulated: bool = False  # where the file says so


def check_size(rows: int, samples: int) -> None:
    if samples > MOST_SAMPLES or rows * samples > MOST_VALUES or rows > MOST_CAPTURES:
        raise Unreadable(
            f"A vibration file can have {MOST_SAMPLES:,} samples in a channel, {MOST_CAPTURES:,} "
            f"captures, and {MOST_VALUES:,} values in all. Split it in parts."
        )
