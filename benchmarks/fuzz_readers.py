"""Coverage-guided fuzzing of the readers, with atheris.

    python -m benchmarks.fuzz_readers [seconds] [logs|captures]

It starts from the tests' small files, and stops at the first input that raises anything but
Unreadable or Question, or that takes over 10 s. That input is left in the temporary folder.
"""

import io
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
from scipy.io import wavfile

with atheris.instrument_imports(include=["diagnostics"]):
    from diagnostics.readers.captures.reading import read_signals
    from diagnostics.readers.captures.settings import complete
    from diagnostics.readers.files import read_file
    from diagnostics.readers.results import Question, Unreadable
    from diagnostics.readers.table import read_records

from tests.diagnostics.readers.logs import EVERY_FORMAT


def read_log(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    with suppress(Unreadable, Question):
        try:
            read_file(path, path.name)
        except Question as question:
            reply = question.proposal or next(iter(question.options))
            read_file(path, path.name, {question.key: reply})
    with suppress(Unreadable):
        read_records(content, path.name)


def read_capture(path: Path, content: bytes) -> None:
    if content.startswith(b"MATLAB"):  # read in a process of its own, where no coverage is seen
        return
    path.write_bytes(content)
    for expected, decimal in ((False, ""), (True, ",")):
        with suppress(Unreadable, Question):
            if signals := read_signals(path, path.name, expected, decimal):
                complete(signals, {"sample_rate": 12_000, "rpm": 1_800, "channel": 1})
                complete(signals, {})


def small_logs() -> list[bytes]:
    return [content[:1200].encode() for content in EVERY_FORMAT.values()]


def small_captures() -> list[bytes]:
    signal = np.random.default_rng(0).normal(0, 0.1, (300, 2)).round(2)
    npy, wav, float_wav = io.BytesIO(), io.BytesIO(), io.BytesIO()
    np.save(npy, signal.astype("f2"))
    wavfile.write(wav, 12_000, (signal * 2**15).astype("i2"))
    wavfile.write(float_wav, 12_000, signal[:, 0].astype("f4"))
    timed = "".join(f"{step / 1000},{value}\n" for step, value in enumerate(signal[:, 0]))
    tables = [
        f"Time (s),Accel (g)\n{timed}",
        f"t [ms];x [m/s^2]\n{timed.replace(',', ';').replace('.', ',')}",
        f"Bench\nSample rate: 12 kHz\nRPM, 1800\n\nsensor\n{chr(10).join(map(str, signal[:, 1]))}",
    ]
    return [*(file.getvalue() for file in (npy, wav, float_wav)), *map(str.encode, tables)]


READERS = {"logs": (read_log, small_logs), "captures": (read_capture, small_captures)}


def main(seconds: str = "120", kind: str = "logs") -> None:
    warnings.simplefilter("error", RuntimeWarning)
    read, examples = READERS[kind]
    folder = Path(tempfile.mkdtemp(prefix="fuzz-readers-"))
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, content in enumerate(examples()):
        (corpus / str(number)).write_bytes(content)
        read(folder / "log.csv", content)  # loads the libraries, off the clock
    options = [f"-max_total_time={int(seconds)}", "-timeout=10", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *options], lambda content: read(folder / "log.csv", content)
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
