"""Units: the spellings that files use, conversion, and how a quantity is shown.

Units are strings in pint's spelling. Pint does the arithmetic, and is loaded only when two units
differ, because it takes longer to start than a flight takes to assess.
"""

import math
import re
import threading
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

Values = TypeVar("Values")

_MARKER = re.compile(r"⟦(-?[\d.]+(?:e[-+]\d+)?|nan|-?inf)\|([^⟦⟧|]*)(?:\|(\d\d?))?⟧")
_PINT_LOCK = threading.Lock()


@dataclass(frozen=True)
class _Unit:
    kind: str
    symbol: str
    decimals: int | None = None
    spellings: tuple[str, ...] = ()


@cache
def _units() -> dict[str, _Unit]:
    kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: _Unit(kind, **unit) for kind in kinds for name, unit in kinds[kind].items()}


def _squeeze(spelling: str) -> str:
    spelling = unicodedata.normalize("NFKC", spelling.replace("º", "°").replace("˚", "°"))
    return re.sub(r"[\s.\-_·]", "", spelling.casefold())


@cache
def _spellings() -> dict[str, str]:
    found: dict[str, str] = {}
    for name, unit in _units().items():
        for spelling in (name, unit.symbol, *unit.spellings):
            found.setdefault(_squeeze(spelling), name)
    del found[""]
    return found


def parse_unit(spelling: str) -> str | None:
    """Pint's spelling of a unit as a file or a person writes it, or None if it is not known."""
    squeezed = _squeeze(spelling.strip().strip("()[]"))
    if squeezed in _spellings():
        return _spellings()[squeezed]
    above, _, below = squeezed.partition("/")
    if above in _spellings() and below in _spellings():
        return f"{difference_unit(_spellings()[above])}/{_spellings()[below]}"
    return None


def units_like(unit: str) -> list[str]:
    """The listed units that measure the same thing as `unit`; all of them if it is blank."""
    if unit and unit not in _units():
        return [unit]
    return [
        name for name, other in _units().items() if not unit or other.kind == _units()[unit].kind
    ]


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1024)
def _scale_and_offset(from_unit: str, to_unit: str) -> tuple[float, float]:
    # Pint counts a revolution as 2π radians, which would make 60 rpm 6.28 Hz.
    source, target = (re.sub(r"\brpm\b", "(1/minute)", unit) for unit in (from_unit, to_unit))
    with _PINT_LOCK:
        try:
            zero, one = (_registry().Quantity(x, source).to(target).magnitude for x in (0.0, 1.0))
            # Angles and ratios have no dimension, so pint would turn degrees into per cent.
            same_kind = len({_registry().get_root_units(unit)[1] for unit in (source, target)}) == 1
        except Exception:  # pint's parser raises many types
            same_kind = False
    if not same_kind:
        names = [symbol(unit) or "a plain number" for unit in (from_unit, to_unit)]
        raise ValueError(f"{names[0]} cannot be converted to {names[1]}.")
    # Without the rounding, 100 °C would come out a hair under 212 °F.
    return float(f"{one - zero:.12g}"), float(f"{zero:.12g}")


def convert(values: Values, from_unit: str, to_unit: str) -> Values:
    """A number or an array in another unit. Raises ValueError if the units do not match."""
    if from_unit == to_unit:
        return values
    scale, offset = _scale_and_offset(from_unit, to_unit)
    return values * scale + offset  # type: ignore[operator, return-value]


def convertible(from_unit: str, to_unit: str) -> bool:
    if from_unit in _units() and to_unit in _units():
        return _units()[from_unit].kind == _units()[to_unit].kind
    try:
        convert(1.0, from_unit, to_unit)
    except ValueError:
        return False
    return True


def difference_unit(unit: str) -> str:
    """The unit of a difference between two values: 10 °F hotter is not the temperature 10 °F."""
    return f"delta_{unit}" if unit in ("degF", "degC") else unit


def symbol(unit: str) -> str:
    if unit in _units():
        return _units()[unit].symbol
    parts = (part.strip() for part in unit.split("/"))
    return "/".join(_units()[part].symbol if part in _units() else part for part in parts)


def shown_unit(unit: str, preferred: Mapping[str, str]) -> str:
    """The unit in which a reader with `preferred`, such as {"degF": "degC"}, sees `unit`."""
    if unit in preferred:
        return preferred[unit]
    above, slash, below = unit.partition("/")
    plain = above.strip().removeprefix("delta_")
    if plain not in preferred:
        return unit
    return difference_unit(preferred[plain]) + slash + below


def format_number(value: float, unit: str = "", digits: int | None = None) -> str:
    """As many decimals as the unit deserves, or `digits` significant ones. Never fewer than two."""
    if not math.isfinite(value):
        return "–"
    listed = _units().get(unit) or _units().get(unit.partition("/")[0])
    whole_digits = math.floor(math.log10(abs(value))) + 1 if value else 1
    usual = 4 - whole_digits if listed is None or listed.decimals is None else listed.decimals
    usual = digits - whole_digits if digits else usual
    text = f"{value:,.{min(max(usual, 2 - whole_digits, 0), 9)}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text.replace("-", "−")


def format_quantity(
    value: float, unit: str, preferred: Mapping[str, str] = {}, digits: int | None = None
) -> str:
    """Such as "1,200 °F"."""
    shown = shown_unit(unit, preferred)
    number, sign = format_number(convert(float(value), unit, shown), shown, digits), symbol(shown)
    return number + sign if sign in ("", "%", "°") else f"{number} {sign}"


def quantity(value: float, unit: str, digits: int | None = None) -> str:
    """A marker for a stored message, which `render` shows in each reader's own units."""
    return f"⟦{value:.{max(digits, 7)}g}|{unit}|{digits}⟧" if digits else f"⟦{value:.7g}|{unit}⟧"


def render(text: str, preferred: Mapping[str, str] = {}) -> str:
    """A stored message with its markers turned into quantities."""

    def shown(marker: re.Match[str]) -> str:
        try:
            return format_quantity(float(marker[1]), marker[2], preferred, int(marker[3] or 0))
        except ValueError:  # a user's own text that only looks like a marker
            return marker[0]

    return _MARKER.sub(shown, text)
