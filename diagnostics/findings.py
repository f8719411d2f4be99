"""What every source of findings returns."""

from dataclasses import dataclass
from typing import Literal

Zone = Literal["safe", "notify", "alarm", "auto"]
Kind = Literal["limit", "deviation", "trend", "sensor", "model"]

ZONES: tuple[Zone, ...] = ("safe", "notify", "alarm", "auto")


@dataclass(frozen=True)
class Finding:
    """One thing seen on one component in one flight, cycle or capture.

    `kind`, `rule` and `parameters` together are its condition, which an alert gathers.
    `parameters` are the recorded columns that it is about, by the component's own names (`egt6`).
    `message` marks its numbers with `units.quantity`, so that each reader sees their own units.
    """

    kind: Kind
    rule: str
    zone: Zone
    parameters: tuple[str, ...]
    message: str
    offset: float = 0.0  # seconds from the start of the recording
    seconds: float = 0.0
    value: float | None = None  # how far it went, in `unit`
    unit: str = ""
    causes: tuple[str, ...] = ()  # what to check first
    must_repeat: bool = False  # too small to open an alert the first time
    source_id: int | None = None  # the model version behind a finding of kind "model"
