"""How a version's data and state are stored: a zip of JSON, arrays and bytes. Never a pickle."""

import io
import json
import zipfile
import zlib
from functools import lru_cache
from typing import Any
from uuid import uuid4

import numpy as np
from django.core.files.storage import default_storage

from healthapp import storage
from healthapp.learning.data import Data
from healthapp.learning.kind import State, kinds
from healthapp.learning.models import Version

FORMAT = 1
MOST_BYTES = 100 * 2**20
MOST_UNPACKED_BYTES = 500 * 2**20
MOST_JSON_BYTES = 50 * 2**20
MOST_MEMBERS = 1000
_INDEX = "aerovitals-model.json"


def pack(parts: dict[str, Any]) -> bytes:
    buffer, plain = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, value in parts.items():
            if isinstance(value, bytes):
                archive.writestr(f"{name}.bin", value)
            elif isinstance(value, np.ndarray):
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, value, allow_pickle=False)
            else:
                plain[name] = value
        archive.writestr(_INDEX, json.dumps({"format": FORMAT, "parts": plain}))
    return buffer.getvalue()


def unpack(content: bytes) -> dict[str, Any]:
    """Raises ValueError, with the cause, for anything that `pack` did not write."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(archive)
            index = json.loads(archive.read(_INDEX))
            if index["format"] != FORMAT:
                raise _Refusal(
                    f"This model file has format {index['format']!r:.20}, and this version of "
                    f"AeroVitals reads format {FORMAT}. Update AeroVitals."
                )
            parts = dict(index["parts"])
            for member in archive.namelist():
                name, _, suffix = member.rpartition(".")
                if suffix == "bin":
                    parts[name] = archive.read(member)
                elif suffix == "npy":
                    parts[name] = np.lib.format.read_array(io.BytesIO(archive.read(member)))
            return parts
    except _Refusal:
        raise
    except _DAMAGE as error:
        raise ValueError(
            "This is not a model exported from AeroVitals, or it is damaged."
        ) from error


class _Refusal(ValueError):
    pass


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError, MemoryError),
)


def _check_size(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if (
        len(members) > MOST_MEMBERS
        or sum(member.file_size for member in members) > MOST_UNPACKED_BYTES
        or archive.getinfo(_INDEX).file_size > MOST_JSON_BYTES
    ):
        raise _Refusal(
            f"This model file is too large once unpacked. The limit is {MOST_UNPACKED_BYTES >> 20} "
            f"MB in {MOST_MEMBERS:,} parts, with {MOST_JSON_BYTES >> 20} MB of it JSON."
        )


def store(content: bytes) -> str:
    return storage.store(f"models/{uuid4().hex}.zip", content)


def read(name: str) -> bytes:
    with default_storage.open(name) as stored:
        return bytes(stored.read())


def data_of(version: Version) -> Data:
    return Data.from_parts(unpack(read(version.data_file)))


def state_of(version: Version) -> State:
    return unpack(read(version.state_file))


def fitted(version: Version) -> Any:
    """The version's model, ready to answer. It is shared, so do not change it."""
    return _loaded(version.model.kind, version.state_file)


@lru_cache(maxsize=16)
def _loaded(kind: str, state_file: str) -> Any:
    return kinds()[kind].load(unpack(read(state_file)))
