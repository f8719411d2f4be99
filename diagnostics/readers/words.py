"""Columns of words: categories, labels and serial numbers."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from diagnostics.readers.columns import plain_text
from diagnostics.readers.dates import by_distinct
from diagnostics.readers.numbers import is_missing


def distinct_words(
    cells: pa.Array, known: Sequence[str] = (), spell: Callable[[str], str] = str.lower
) -> tuple[NDArray[np.float64], list[str]]:
    """A column of words as indices into a list, which starts with `known`.

    Words that differ only in case or a final full stop are one, and `spell` gives a new one's form.
    """
    words = list(known)
    places = {word.casefold().rstrip("."): place for place, word in enumerate(words)}

    def place(text: str) -> float:
        word = " ".join(plain_text(text).split()).rstrip(".")
        if is_missing(word):
            return math.nan
        # A spreadsheet may write unit 7, or class 1, as 7.0.
        word = re.sub(r"^(\d+)[.,]0$", r"\1", word)
        if places.setdefault(word.casefold(), len(words)) == len(words):
            words.append(spell(word))
        return places[word.casefold()]

    return by_distinct(cells, place), words
