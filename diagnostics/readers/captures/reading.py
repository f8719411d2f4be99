"""Reads a file if it is a vibration capture."""

import re
from datetime import UTC, datetime
from pathlib import Path

from diagnostics.readers import limits
from diagnostics.readers.captures.arrays import read_mat, read_npy, read_wav
from diagnostics.readers.captures.signals import MOST_FILE_BYTES, Signals, check_size
from diagnostics.readers.captures.tables import read_table
from diagnostics.readers.results import Unreadable

_WAV = re.compile(rb"(RIFF|RIFX|RF64)....WAVE", re.S)
_MOMENT = re.compile(
    r"(?<!\d)((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)(?:\D?(\d\d)\D?(\d\d)\D?(\d\d)?)?(?!\d)"
)
# Logs have more columns than this, and are passed on unparsed unless they were sent for a bearing.
_NARROW = 10


def read_signals(
    path: Path, name: str, expected: bool = False, decimal: str = ""
) -> Signals | None:
    """The channels of a vibration file, or None if it is a file of another kind.

    `expected` says that it was sent for a bearing. Raises Unreadable, or a Question about a
    table's `decimal` mark.
    """
    with path.open("rb") as file:
        start = file.read(4096)
        too_large = path.stat().st_size > MOST_FILE_BYTES
        if start.startswith(b"\x93NUMPY"):
            reader = read_npy
        elif start.startswith(b"MATLAB") or (name.lower().endswith(".mat") and b"\0" in start[:4]):
            reader = read_mat
        elif _WAV.match(start):
            reader = read_wav
        elif too_large or (not expected and _is_wide(start)):
            return None
        else:
            file.seek(0)
            return _finished(read_table(file, name, expected, decimal), name)
    if too_large:
        raise Unreadable(f"A vibration file can have {limits.in_words(MOST_FILE_BYTES)} at most.")
    return _finished(reader(path), name)


def _is_wide(start: bytes) -> bool:
    line = max(start.splitlines()[-3:], key=len, default=b"")
    return not start.startswith(b"PK") and max(map(line.count, b",;\t")) >= _NARROW


def _finished(signals: Signals | None, name: str) -> Signals | None:
    if signals is None:
        return None
    if not signals.channels:
        raise Unreadable("It holds no signal: every column is flat, a time or a speed.")
    check_size(len(signals.channels), max(map(len, signals.channels.values())))
    if signals.start is None and (start := _time_in(name.rpartition("/")[2])):
        signals.start = start
        signals.assumptions.append("Its time is the one in the file's name, taken as UTC.")
    return signals


def _time_in(name: str) -> datetime | None:
    """Such as 2024-03-14 or 20240314_102156."""
    found = _MOMENT.search(name)
    try:
        moment = found and datetime(*(int(part or 0) for part in found.groups()), tzinfo=UTC)  # type: ignore[arg-type,misc]
    except ValueError:
        return None
    return moment if moment and moment.year <= datetime.now(UTC).year + 1 else None
