"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from diagnostics.readers.results import Question
from diagnostics.units import parse_unit

DECIMALS = {
    "point": "A point: 1.234 is a little over one",
    "comma": "A comma: 1,234 is a little over one",
}
MISSING = (
    *("", "NA", "N/A", "NaN", "NULL", "UNKNOWN_DATE_TIME", "+", "-", "--", "---", "–", "—", "?"),
    *("INF", "+INF", "-INF", "INFINITY", "-INFINITY"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)

_MISSING = {marker.casefold() for marker in MISSING}
_NUMBER = re.compile(
    r"([-+]?) ?([.,]?\d[\d.,' ]{0,40}?)(e[-+]?\d{1,3})?(-?) ?([^\d\s.,'-].{0,12})?", re.I
)
EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}


def is_missing(text: str) -> bool:
    return text.strip().casefold() in _MISSING


def _parts(text: str) -> re.Match[str] | None:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("’", "'")
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text = "-" + text[1:-1]
    return _NUMBER.fullmatch(text)


def unit_beside(text: str) -> str | None:
    """The unit typed after a number, as in "82 °C"."""
    parts = _parts(text)
    return parse_unit(parts[5]) if parts and parts[5] else None


def parse_number(text: str, decimal: str = "point", unit: str | None = None) -> float | None:
    """A cell's value: NaN if it is marked as missing, and None if it is not a number.

    `decimal` settles the cells that could be read either way, such as 1,234. If it is blank, they
    raise a Question. A number may be followed by `unit`, and by no other.
    """
    if is_missing(text):
        return math.nan
    parts = _parts(text)
    if parts is None or (parts[5] and (not unit or parse_unit(parts[5]) != unit)):
        return None
    sign, digits, exponent, trailing_minus = parts[1], parts[2], parts[3] or "", parts[4]
    marks = list(_WRITTEN_WITH)
    if EITHER_MARK.fullmatch(digits) and exponent:
        marks = ["point" if "." in digits else "comma"]
    elif EITHER_MARK.fullmatch(digits):
        marks = [decimal or _ask_decimal(text.strip())]
    for mark in marks:
        if number := _WRITTEN_WITH[mark].fullmatch(digits):
            whole = re.sub(r"\D", "", number[1])
            value = float(f"{sign or trailing_minus}0{whole}.{number[2] or 0}{exponent}")
            return value if math.isfinite(value) else math.nan
    return None


def _ask_decimal(example: str) -> str:
    raise Question(
        "decimal",
        f"“{example}” could have a decimal mark or a thousands mark. "
        "Which decimal mark does the file use?",
        options=DECIMALS,
    )


def is_number(text: str) -> bool:
    value = parse_number(text, unit=unit_beside(text))
    return value is not None and not math.isnan(value)


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the telling cells use; blank if none tells."""
    votes: Counter[str] = Counter()
    for cell in cells:
        parts = _parts(cell) if "." in cell or "," in cell else None
        if parts and not EITHER_MARK.fullmatch(parts[2]):
            fitting = [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(parts[2])]
            votes.update(fitting if len(fitting) == 1 else [])
    return votes.most_common(1)[0][0] if votes else ""
