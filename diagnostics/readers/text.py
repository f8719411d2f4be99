"""A file's bytes as UTF-8 text, in blocks of whole lines, so no long log is held whole."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from diagnostics.readers import limits, workbook
from diagnostics.readers.results import Unreadable

BLOCK_BYTES = 8 * limits.MEGABYTE

_PIECE_BYTES = 64 * 1024
_HIGH_BYTES = bytes(range(128, 256))
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")
_OTHER_FILES = {
    b"%PDF": "This is a PDF document, not a log or a table.",
    b"\x89PNG": "This is a picture, not a log or a table.",
    b"\xff\xd8\xff": "This is a picture, not a log or a table.",
    b"\xd0\xcf\x11\xe0": "This is an old-style or password-protected Office file. "
    "Save it as .xlsx or CSV, without a password.",
    b"\x1f\x8b": "This is a gzip archive. Unpack it, or send a zip.",
    b"7z\xbc\xaf": "This is a 7z archive. Unpack it, or send a zip.",
    b"Rar!": "This is a RAR archive. Unpack it, or send a zip.",
    b"$U,": "This is a JPI monitor's binary download. Open it in JPI's EZTrends, choose Export, "
    "and upload the CSV file of each flight.",
}
_NOT_TEXT = "This is not a log or a table: it holds binary data, not text."


class Text:
    """The text of a file, or of a workbook's sheet as CSV. It can be read more than once."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.notes: list[str] = []
        start = file.read(4)
        for signature, message in _OTHER_FILES.items():
            if start.startswith(signature):
                raise Unreadable(message)
        self.from_workbook = start.startswith(workbook.ZIP_SIGNATURE)
        if self.from_workbook:
            sheet, self.notes = workbook.as_csv(file)
            file = io.BytesIO(sheet)
        self._file = file
        self._is_long = file.seek(0, io.SEEK_END) > BLOCK_BYTES
        self.first_block = next(self._read(), b"")
        if not self.first_block or self.first_block.isspace():
            raise Unreadable("The file is empty.")
        if len(_CONTROL_BYTE.findall(self.first_block, 0, 512)) > 2:
            is_jpi = name.lower().endswith((".jpi", ".dat"))
            raise Unreadable(_OTHER_FILES[b"$U,"] if is_jpi else _NOT_TEXT)

    def blocks(self) -> Iterator[bytes]:
        """Every block but the last ends at a line end."""
        return self._read() if self._is_long else iter([self.first_block])

    def _read(self) -> Iterator[bytes]:
        size = self._file.seek(0, io.SEEK_END)
        self._file.seek(0)
        transcoder, rest = _Transcoder(), b""
        for position in range(0, size, BLOCK_BYTES):
            chunk = transcoder.as_utf8(self._file.read(min(BLOCK_BYTES, size - position)))
            is_last = position + BLOCK_BYTES >= size
            block = rest + chunk
            if is_last:
                # A card that loses power leaves the rest of its last cluster as zeros.
                yield block.rstrip(b"\0\x1a")
                return
            end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            block, rest = block[:end], block[end:]
            if len(rest.rstrip(b"\0")) > limits.LINE_BYTES:
                raise line_too_long()
            rest = rest[: limits.LINE_BYTES]
            yield block


def line_too_long() -> Unreadable:
    return Unreadable(f"A line is longer than the limit of {limits.LINE_BYTES:,} bytes.")


class _Transcoder:
    """Most logs are ASCII but for a stray byte, and decoding them whole would double their cost."""

    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None
        self._keeps_ascii = True

    def as_utf8(self, chunk: bytes) -> bytes:
        if self._keeps_ascii and chunk.isascii():
            return chunk
        if len(chunk) > _PIECE_BYTES:
            starts = range(0, len(chunk), _PIECE_BYTES)
            return b"".join(self.as_utf8(chunk[start : start + _PIECE_BYTES]) for start in starts)
        if self._decoder is None:
            # A full piece may end inside a character.
            encoding = _encoding(chunk.rstrip(_HIGH_BYTES) if len(chunk) == _PIECE_BYTES else chunk)
            self._decoder = codecs.getincrementaldecoder(encoding)("replace")
            self._keeps_ascii = encoding != "utf_16"
        return self._decoder.decode(chunk).encode().removeprefix(codecs.BOM_UTF8)


def _encoding(sample: bytes) -> str:
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    match = charset_normalizer.from_bytes(sample, cp_isolation=encodings, threshold=10).best()
    if match is None:
        raise Unreadable(_NOT_TEXT)
    return match.encoding
