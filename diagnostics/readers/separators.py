"""What divides a file's lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from diagnostics.readers.results import Unreadable

_NOT_A_ROW = re.compile(r"```\w*|sep=.?", re.I)
_SPACED_DECIMAL_COMMAS = re.compile(rb"\s*[-+]?\d+(,\d+)?(\s+[-+]?\d+(,\d+)?)+\s*")


@dataclass(frozen=True)
class Separator:
    character: str
    spaces: int = 0  # where columns are set apart by spaces, the fewest that do so

    @property
    def is_space(self) -> bool:
        return self.spaces > 0

    def tidy(self, block: bytes) -> bytes:
        """The text with exactly one `character` between cells, and no space before a quote."""
        character = self.character.encode()
        if self.spaces == 1:
            return b"\n".join(b" ".join(line.split()) for line in block.splitlines()) + b"\n"
        if self.spaces:
            lines = (re.sub(rb"\s{2,}|\t", b"\t", line.strip()) for line in block.splitlines())
            return b"\n".join(lines) + b"\n"
        return _quotes_first(block, ord(character)) if b'"' in block else block

    def rows(self, lines: Sequence[bytes]) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not blank, each with the number of its last line."""
        texts = [self.tidy(line).decode(errors="replace") for line in lines]
        # A quote that never closes would swallow every line after it.
        quoting = sum(text.count('"') for text in texts) % 2 == 0 or texts[-1].count('"') % 2 == 1
        reader = csv.reader(
            texts, delimiter=self.character, quoting=0 if quoting else csv.QUOTE_NONE
        )
        try:
            for cells in reader:
                row = list(map(str.strip, cells))
                if any(row) and not (_NOT_A_ROW.fullmatch(row[0]) and not any(row[1:])):
                    yield reader.line_num, row
        except csv.Error as error:
            raise Unreadable(f"A quoted cell never ends, near line {reader.line_num}.") from error


def _quotes_first(block: bytes, separator: int) -> bytes:
    """Moves the space of `, "text"` inside the quotes, which count only at the start of a cell."""
    codes = np.frombuffer(block, np.uint8).copy()
    before = np.flatnonzero(codes[2:] == ord('"'))
    before = before[(codes[before] == separator) & (codes[before + 1] == ord(" "))]
    codes[before + 1], codes[before + 2] = ord('"'), ord(" ")
    return codes.tobytes()


# In order of trust: a comma may be a decimal mark, and a space may be anywhere.
_CHARACTERS = [Separator("\t"), Separator(";"), Separator("|"), Separator(",")]
_SPACES = [Separator(" ", spaces=1), Separator("\t", spaces=2)]


def find_separator(lines: Sequence[bytes]) -> Separator:
    """The separator that gives the most lines one and the same number of cells."""
    text = re.sub(rb'"[^"]{0,5000}"', b"quoted", b"".join(lines))
    bare = [line for line in text.splitlines() if line.strip()]

    def agreement(separator: Separator) -> int:
        character = separator.character.encode()
        if character not in text and not separator.is_space:
            return 0
        tidied = map(separator.tidy, bare) if separator.is_space else bare
        counts = Counter(line.count(character) for line in tidied)
        return max((agreeing for count, agreeing in counts.items() if count), default=0)

    agreements = {separator: agreement(separator) for separator in _CHARACTERS}
    best = max(agreements, key=agreements.__getitem__)
    has_it = [best.character.encode() in line for line in bare]
    in_most_lines = 2 * sum(has_it) >= len(bare) or all(has_it[-3:])
    if not bare or (in_most_lines and not _SPACED_DECIMAL_COMMAS.fullmatch(bare[-1])):
        return best
    spaced = max(_SPACES, key=agreement)
    return (
        spaced
        if 2 * agreement(spaced) > len(bare) and agreement(spaced) >= agreements[best]
        else best
    )
