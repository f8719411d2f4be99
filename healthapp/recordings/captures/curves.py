"""The curves of a capture's page. They are stored, so that opening it computes nothing."""

import hashlib
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from healthapp import storage
from healthapp.recordings.models import Observation

FORMAT_VERSION = 1


def store_curves(curves: Mapping[str, Any]) -> str:
    packed = io.BytesIO()
    np.savez(packed, format=FORMAT_VERSION, **curves)
    digest = hashlib.sha256(b"".join(array.tobytes() for array in curves.values())).hexdigest()
    name = f"curves/{digest[0]}/{digest}.npz"
    return name if default_storage.exists(name) else storage.store(name, packed.getvalue())


def curves_of(capture: Observation) -> dict[str, NDArray[np.float64]]:
    """`waveform`, `spectrum` and `envelope` as (x, y), and `modes`. Empty if it was unusable."""
    if not (name := capture.detail["diagnosis"]["curves"]):
        return {}
    with default_storage.open(name) as stored, np.load(stored) as arrays:
        if arrays["format"] > FORMAT_VERSION:
            raise ValueError("These curves were stored by a newer version of AeroVitals.")
        return {key: arrays[key].astype(float) for key in arrays if key != "format"}
