"""Writes the numeric arrays of a MATLAB file to standard output, as an .npz.

It runs as a process of its own, because the C code in SciPy and HDF5 can crash or hang on a
damaged file, and a small compressed file can unpack to any size.
"""

import io
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

MOST_DEPTH = 8
MOST_ARRAYS = 2_000
MOST_MEMORY = 2 << 30
TOO_LARGE = 3  # as the exit status

Arrays = Iterator[tuple[str, Any]]


def _walk(name: str, value: Any, depth: int = 0) -> Arrays:
    if depth > MOST_DEPTH:
        raise MemoryError
    if isinstance(value, dict):
        children = [(key, child) for key, child in value.items() if not key.startswith("__")]
    elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
        children = [(str(place), child) for place, child in enumerate(value, 1)]
    else:
        children = []
        if isinstance(value, int | float | np.ndarray) and np.asarray(value).dtype.kind in "iuf":
            yield name, value
    for key, child in children:
        yield from _walk(f"{name}.{key}".lstrip("."), child, depth + 1)


def _hdf5_arrays(path: Path, most_values: int) -> Arrays:
    import h5py

    names: list[str] = []
    with h5py.File(path) as file:
        file.visit(names.append)  # which follows no link to another file
        for name in names:
            item = file[name]
            if not isinstance(item, h5py.Dataset) or item.is_virtual or item.external:
                continue
            if item.dtype.kind not in "iuf" or "MATLAB_empty" in item.attrs:
                continue
            if item.attrs.get("MATLAB_class") in (b"char", b"logical", b"canonical empty"):
                continue
            if item.size > most_values:
                raise MemoryError
            yield name.replace("/", ".").replace("#refs#", "cell"), item[()].T


def _arrays(path: Path, most_values: int) -> Arrays:
    with path.open("rb") as file:
        is_hdf5 = file.read(10) == b"MATLAB 7.3"
    if is_hdf5:
        return _hdf5_arrays(path, most_values)
    from scipy.io import loadmat

    return _walk("", loadmat(path, appendmat=False, simplify_cells=True))


def main(path: Path, most_values: int) -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        arrays = dict(islice(_arrays(path, most_values), MOST_ARRAYS + 1))
        if len(arrays) > MOST_ARRAYS or sum(map(np.size, arrays.values())) > most_values:
            raise MemoryError
    except MemoryError:
        sys.exit(TOO_LARGE)
    packed = io.BytesIO()
    np.savez(packed, np.array(list(arrays), dtype=str), *arrays.values())
    sys.stdout.buffer.write(packed.getbuffer())


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
