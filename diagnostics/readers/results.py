"""What reading a file gives: recordings or rows, a refusal, or a question."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from diagnostics.samples import Samples


@dataclass
class Quality:
    """What the reader left out or took for granted, in words for the recording's page."""

    dropped_rows: dict[str, int] = field(default_factory=dict)  # reason: count
    gaps: list[tuple[float, float]] = field(default_factory=list)  # (offset, seconds)
    unused_columns: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)


@dataclass
class Session:
    """One stretch of a recorder's file, from power-on to power-off."""

    samples: Samples
    start: datetime | None  # UTC; None where the file has no clock
    quality: Quality
    meters: dict[str, float] = field(default_factory=dict)  # as at the start: "engine1.hours"


@dataclass
class Row:
    """One flight or cycle of one component, from a trend table."""

    component: str  # its serial or unit number; blank where the table is about a single one
    time: datetime | None
    cycle: int | None
    values: dict[str, float | str]
    hours: float | None = None
    label: str = ""


@dataclass
class Contents:
    """A file holds either sessions or rows."""

    format: str
    sessions: list[Session] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)  # of the rows' values
    quality: Quality = field(default_factory=Quality)  # of the rows
    recorder: str = ""  # the recorder's own identity, the same on each display of an aircraft
    registration: str = ""
    airframe: str = ""
    template: str = ""  # where the format itself names one
    simulated: bool = False  # where the file says so


class Unreadable(ValueError):
    """The file cannot be read. The message names the cause."""


class Misfit(Unreadable):
    """A column does not hold what it was taken for, so another mapping might read the file."""


class Question(Exception):
    """The file is ambiguous. Read it again with the reply in `answers[key]`.

    A reply is one of `options`, or else an edited copy of `proposal`. Where `shape` is given, the
    reply holds for every file of that shape.
    """

    def __init__(
        self,
        key: str,
        text: str,
        *,
        options: dict[str, str] | None = None,
        proposal: dict[str, Any] | None = None,
        preview: list[list[str]] | None = None,
        shape: str = "",
    ) -> None:
        super().__init__(text)
        self.key = key
        self.text = text
        self.options = options or {}
        self.proposal = proposal
        self.preview = preview or []
        self.shape = shape
