"""The binary formats: MATLAB, NumPy and WAV."""

import io
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from diagnostics.readers.captures import matlab_process
from diagnostics.readers.captures.signals import (
    MOST_VALUES,
    RATE_NAMES,
    RPM_NAMES,
    SIMULATED_WAV,
    Signals,
    check_size,
)
from diagnostics.readers.columns import squeeze
from diagnostics.readers.results import Unreadable

MATLAB_SECONDS = 30


def read_npy(path: Path) -> Signals:
    try:
        with warnings.catch_warnings(action="ignore"):
            array = np.load(path, mmap_mode="r", allow_pickle=False)
    except Exception as error:  # its header is Python text, which can be wrong in any way
        raise Unreadable("This NumPy file is damaged, or does not hold plain numbers.") from error
    return Signals("npy", _channels("", array), may_be_series=array.squeeze().ndim == 2)


def read_wav(path: Path) -> Signals:
    from scipy.io import wavfile

    content = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            rate, array = wavfile.read(io.BytesIO(content))
    except Exception as error:  # SciPy does not check a header before it computes with it
        raise Unreadable("This WAV file is damaged or compressed. Save it as PCM.") from error
    channels = _channels("", array)
    if array.dtype.kind in "iu":
        half = 2.0 ** (8 * array.itemsize - 1)
        zero = array.dtype.kind == "u"
        channels = {name: values / half - zero for name, values in channels.items()}
    notes = ["A WAV file has no calibration: its full scale is taken as 1."]
    simulated = content.endswith(SIMULATED_WAV)
    return Signals("wav", channels, float(rate) or None, assumptions=notes, simulated=simulated)


def read_mat(path: Path) -> Signals:
    arrays = _matlab_arrays(path)
    numbers = {_leaf(name): float(a.item()) for name, a in arrays.items() if a.size == 1}
    numbers = {name: number for name, number in numbers.items() if 0 < number < np.inf}
    signals = Signals("mat", {}, _named(numbers, RATE_NAMES), _named(numbers, RPM_NAMES))
    if "rate" in numbers and signals.sample_rate and not signals.rpm:
        signals.rpm = 60 * numbers["rate"]
        signals.assumptions.append("“rate” is the shaft's speed in Hz, as in MFPT's files.")
        if {"bpfi", "bpfo"} <= numbers.keys():
            races = {"inner_race": numbers["bpfi"], "outer_race": numbers["bpfo"]}
            signals.orders = {race: hz / numbers["rate"] for race, hz in races.items()}

    longest = max((max(array.shape, default=1) for array in arrays.values()), default=1)
    if longest == 1:
        raise Unreadable("This MATLAB file holds no array of numbers.")
    # Shorter arrays are settings, or slow channels such as a temperature.
    long = {name: a for name, a in arrays.items() if max(a.shape, default=1) > longest / 2}
    for name, array in long.items():
        if re.fullmatch(RPM_NAMES, _leaf(name)) and len(long) > 1:
            signals.rpm = signals.rpm or float(np.median(array)) or None
        elif _leaf(name) in ("t", "time") and len(long) > 1:
            signals.sample_rate = signals.sample_rate or rate_of(array.ravel().astype(float))
        else:
            signals.channels |= _channels(name, array)
            signals.may_be_series = (
                array.squeeze().ndim == 2 and len(signals.channels) in array.shape
            )
            if _leaf(name) == "gs":
                signals.units[name] = "standard_gravity"
    return signals


def rate_of(seconds: NDArray[np.float64]) -> float | None:
    """The rate of a clock, which may have been rounded. None if it is not a vibration's."""
    if len(missing := np.flatnonzero(~np.isfinite(seconds))):
        raise Unreadable(f"Sample {missing[0] + 1:,} has no time that can be read.")
    step = (seconds[-1] - seconds[0]) / max(len(seconds) - 1, 1)
    if not 1e-7 < step <= 1 / 500:
        return None
    ticks = np.diff(seconds)
    slack = 2 * max(step, np.median(ticks[ticks > 0]))
    if not (np.abs(seconds - np.linspace(seconds[0], seconds[-1], len(seconds))) < slack).all():
        at = int(np.abs(ticks - step).argmax()) + 2
        raise Unreadable(
            f"Its times are uneven, most of all at sample {at:,}. "
            "A capture must be one stretch at one rate, in order."
        )
    return float(f"{1 / np.polyfit(np.arange(len(seconds)), seconds - seconds[0], 1)[0]:.6g}")


def _matlab_arrays(path: Path) -> dict[str, NDArray[Any]]:
    command = [sys.executable, "-P", matlab_process.__file__, str(path), str(MOST_VALUES)]
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            timeout=MATLAB_SECONDS,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.TimeoutExpired as error:
        raise Unreadable(f"This MATLAB file could not be read in {MATLAB_SECONDS} s.") from error
    if done.returncode == matlab_process.TOO_LARGE:
        raise Unreadable(
            f"This MATLAB file is damaged, or over the limit of {MOST_VALUES:,} values in "
            f"{matlab_process.MOST_ARRAYS:,} arrays, nested {matlab_process.MOST_DEPTH} deep."
        )
    if done.returncode:
        raise Unreadable("This MATLAB file is damaged or cut short.")
    names, *arrays = np.load(io.BytesIO(done.stdout)).values()
    return dict(zip(names.tolist(), arrays, strict=True))


def _leaf(name: str) -> str:
    return squeeze(name.rpartition(".")[2])


def _named(numbers: dict[str, float], pattern: str) -> float | None:
    """None also where two variables disagree, so that the sender is asked."""
    found = {number for name, number in numbers.items() if re.fullmatch(pattern, name)}
    return found.pop() if len(found) == 1 else None


def _channels(name: str, array: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
    """Time runs along the longer axis."""
    rows = np.atleast_2d(array.squeeze())
    if array.dtype.kind not in "iuf" or rows.ndim > 2 or not rows.size:
        raise Unreadable(
            f"It holds an array of shape {array.shape} and type {array.dtype}. "
            "A capture is real numbers in one or two dimensions."
        )
    rows = rows.T if rows.shape[0] > rows.shape[1] else rows
    check_size(*rows.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        rows = np.array(rows, dtype=np.float32, order="C")
    if len(rows) == 1:
        return {name or "channel 1": rows[0]}
    return {f"{name or 'channel'} {number}": row for number, row in enumerate(rows, 1)}
