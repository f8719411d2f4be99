"""Coverage-guided fuzzing of the readers, with atheris.

    python -m benchmarks.fuzz_readers [seconds]

It starts from the tests' small files, and stops at the first input that raises anything but
Unreadable or Question, or that takes over 10 s. That input is left in the temporary folder.
"""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["diagnostics"]):
    from diagnostics.readers.files import read_file
    from diagnostics.readers.results import Question, Unreadable
    from diagnostics.readers.table import read_records

from tests.diagnostics.readers.logs import EVERY_FORMAT


def read_every_way(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    with suppress(Unreadable, Question):
        try:
            read_file(path, path.name)
        except Question as question:
            reply = question.proposal or next(iter(question.options))
            read_file(path, path.name, {question.key: reply})
    with suppress(Unreadable):
        read_records(content, path.name)


def main(seconds: int) -> None:
    warnings.simplefilter("error", RuntimeWarning)
    folder = Path(tempfile.mkdtemp(prefix="fuzz-readers-"))
    corpus = folder / "corpus"
    corpus.mkdir()
    for name, content in EVERY_FORMAT.items():
        (corpus / name).write_text(content[:1200], encoding="utf-8")
        read_every_way(folder / "log.csv", content.encode())  # loads the libraries, off the clock
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={folder}/"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *options],
        lambda content: read_every_way(folder / "log.csv", content),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 120)
