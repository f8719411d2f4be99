"""What the imports of cases and of logbooks share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from django.core.exceptions import ValidationError
from django.core.files import File

from diagnostics.readers import limits
from diagnostics.readers.results import Unreadable

if TYPE_CHECKING:
    from diagnostics.readers.table import Records

Row = TypeVar("Row")

_STRAYS = str.maketrans({"\0": None, "\xa0": " "})  # PostgreSQL cannot store the first


def refusal(message: str | list[str]) -> ValidationError:
    return ValidationError({"file": message})


def content_of(file: "File[bytes]") -> tuple[str, bytes]:
    """Its name, and no more of it than shows that it is too large."""
    return str(file.name), file.read(limits.RECORDS_BYTES + 1)


def read(name: str, content: bytes, most_rows: int) -> "Records":
    from diagnostics.readers.table import read_records

    try:
        records = read_records(content, name)
    except Unreadable as error:
        raise refusal(str(error)) from None
    if not records.rows:
        raise refusal("The file has column names, but no rows.")
    if len(records.rows) > most_rows:
        raise refusal(f"The file is over the limit of {most_rows:,} rows. Split it in parts.")
    rows = [[cell.translate(_STRAYS) for cell in row] for row in records.rows]
    return replace(records, header=[cell.translate(_STRAYS) for cell in records.header], rows=rows)


def not_among(new: Iterable[Row], old: Iterable[Row], key: Callable[[Row], Hashable]) -> list[Row]:
    """Each old row cancels one new one, since two failures can be described alike."""
    left, kept = Counter(map(key, old)), []
    for row in new:
        left[same := key(row)] -= 1
        if left[same] < 0:
            kept.append(row)
    return kept
