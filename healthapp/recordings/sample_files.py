"""Samples as Parquet files in storage."""

import hashlib
import json
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.core.files.storage import default_storage

from diagnostics.samples import Samples
from healthapp import storage

FORMAT_VERSION = 1
_METADATA_KEY = b"aerovitals"
_TIME = "#time"  # no parameter can have this name


def digest_of(samples: Samples, start: datetime | None) -> str:
    """The same for the same samples, however their file was saved."""
    described = (start and start.timestamp(), samples.units, samples.categories)
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    digest.update(np.ascontiguousarray(samples.time).data)
    for name in sorted(samples.columns):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(samples.columns[name]).data)
    return digest.hexdigest()


def store_samples(samples: Samples, digest: str) -> str:
    name = f"samples/{digest[0]}/{digest}.parquet"
    if default_storage.exists(name):
        return name
    metadata = {"format": FORMAT_VERSION, "units": samples.units, "categories": samples.categories}
    table = pa.table(
        {_TIME: samples.time, **samples.columns}, metadata={_METADATA_KEY: json.dumps(metadata)}
    )
    content = pa.BufferOutputStream()
    pq.write_table(table, content, compression="lz4", use_dictionary=False, write_statistics=False)
    return storage.store(name, content.getvalue().to_pybytes())


def load_samples(name: str) -> Samples:
    with storage.local_path(name) as path, pq.ParquetFile(path) as parquet:
        table = parquet.read(use_threads=False)
    metadata = json.loads(table.schema.metadata[_METADATA_KEY])
    if metadata["format"] > FORMAT_VERSION:
        raise ValueError("These samples were stored by a newer version of AeroVitals.")
    columns = {name: table[name].to_numpy() for name in table.column_names}
    return Samples(columns.pop(_TIME), columns, metadata["units"], metadata["categories"])
