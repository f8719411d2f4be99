"""What the imports of cases and of logbooks share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from django.core.files import File

from diagnostics.readers import limits

Row = TypeVar("Row")


def content_of(file: "File[bytes]") -> tuple[str, bytes]:
    """Its name, and no more of it than shows that it is too large."""
    return str(file.name), file.read(limits.RECORDS_BYTES + 1)


def not_among(new: Iterable[Row], old: Iterable[Row], key: Callable[[Row], Hashable]) -> list[Row]:
    """Each old row cancels one new one, since two failures can be described alike."""
    left, kept = Counter(map(key, old)), []
    for row in new:
        left[same := key(row)] -= 1
        if left[same] < 0:
            kept.append(row)
    return kept
