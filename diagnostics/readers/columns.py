"""What a column's name means. The names themselves are in columns.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from diagnostics import catalogue
from diagnostics.units import convertible, parse_unit

_BRACKETED = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]\s*", re.S)
_ENGINE = r"(?:engine|eng|e)([1-4])|(left|lh|right|rh)(?:engine|eng)?"
_SIDES = {"l": "1", "r": "2"}
_POSITION = re.compile(
    r"latitude|longitude(?!inal)"
    r"|\b(gps|pos|ppos)?(lat|lon|lng|long)(deg)?\b(?! (ac|g\b|stick|cyc|dev|term))"
    r"|\b(latlon|latlong|latlng|coord\w*|northing|easting|utm|mgrs|geohash)\b"
)
_TURBINE = ("itt", "ng", "n1", "torque", "torque_percent")


@dataclass(frozen=True)
class Meaning:
    """`name` has a prefix only if the header names an engine or a bus."""

    name: str
    unit: str | None  # blank if the header gives none; None if it gives one that does not suit
    rank: int = 0  # of two columns for one parameter, the lower is used


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def plain_text(text: str) -> str:
    """Without no-break spaces, full-width letters and other look-alikes."""
    return unicodedata.normalize("NFKC", text.replace("º", "°"))


def squeeze(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", plain_text(name).casefold().replace("%", "pct"))


def split_unit(header: str) -> tuple[str, str]:
    """A name and the unit in brackets after it, which may be blank."""
    header = plain_text(header[:200])
    match = _BRACKETED.fullmatch(header) if header.endswith((")", "]")) else None
    return (match[1], match[2].strip()) if match else (header, "")


def is_position(header: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", header).casefold()
    return _POSITION.search(words) is not None


def name_key(header: str) -> str:
    """A header's name, squeezed and without its unit."""
    return _short_name_key(header[:200])


@lru_cache(maxsize=4096)
def _short_name_key(header: str) -> str:
    return squeeze(split_unit(header)[0])


def role_of(header: str) -> str | None:
    return _roles().get(squeeze(header)) or _roles().get(name_key(header))


@cache
def _roles() -> dict[str, str]:
    return {squeeze(name): role for role, names in _data()["roles"].items() for name in names}


def usual_ranges(name: str) -> dict[str, list[float]]:
    return dict(_data()["usual"].get(catalogue.family(name), {}))


def unit_of(name: str) -> str | None:
    """The catalogue's unit for a column; None if the catalogue does not have it."""
    return _units().get(catalogue.family(name))


@cache
def _units() -> dict[str, str]:
    return {name: parameter.unit for name, parameter in catalogue.known_parameters().items()}


@cache
def _names(recorder: str) -> dict[str, tuple[str, int]]:
    """Each spelling's parameter and rank."""
    names: dict[str, tuple[str, int]] = {}
    for name, spellings in _data()["second_choices"].items():
        names |= {squeeze(spelling): (name, rank) for rank, spelling in enumerate(spellings, 1)}
    for group in ("engine", "bus", "aircraft"):
        for own in catalogue.names_in(group):
            spellings = [own, catalogue.label(own), *_data()["names"].get(own, [])]
            names |= {squeeze(spelling): (own, 0) for spelling in spellings}
    for name, spellings in _data()["recorders"].get(recorder, {}).get("names", {}).items():
        for number in "123456789":
            for spelling in spellings:
                names[squeeze(spelling.replace("#", number))] = name.replace("#", number), 0
    return names


def _look_up(key: str, recorder: str) -> tuple[str, int] | None:
    """A name that mentions no engine, perhaps with a cylinder's or a bus's number."""
    names = _names(recorder)
    key = key if key in names else key.removeprefix("engine")
    if key in names:
        return names[key]
    numbered = re.fullmatch(
        r"(?:bus|cyl|cylinder)(?P<a>\d)(?P<x>.+)|(?P<y>.+?)(?:cyl)?(?P<b>\d\d?)", key
    )
    if numbered is None or (stem := numbered["x"] or numbered["y"]) not in names:
        return None
    (name, rank), number = names[stem], int(numbered["a"] or numbered["b"])
    if catalogue.is_numbered(name) and number:
        return f"{name}{number}", rank
    if name in catalogue.names_in("bus") and number:
        return f"bus{number}.{name}", rank
    if name in catalogue.names_in("engine") and recorder:  # the first of two senders
        return (name, 1) if number == 1 else None
    return (
        (f"engine{number}.{name}", rank)
        if name in catalogue.names_in("engine") and 0 < number < 5
        else None
    )


def _recognise(header: str, recorder: str) -> tuple[str, int] | None:
    key = squeeze(header)
    if found := _look_up(key, recorder):
        return found
    splits = []
    if before := re.fullmatch(rf"(?:{_ENGINE})(.+)", key):
        splits.append((before[1] or _SIDES[before[2][0]], before[3]))
    if after := re.fullmatch(rf"(.+?)(?:{_ENGINE})", key):
        splits.append((after[2] or _SIDES[after[3][0]], after[1]))
    has_letter = _data()["recorders"].get(recorder, {}).get("engines") or re.match(
        r"[LRlr][ _]", header
    )
    if has_letter and key[:1] in _SIDES:
        splits.append((_SIDES[key[0]], key[1:]))
    for engine, rest in splits:
        name, rank = _look_up(rest, recorder) or (".", 0)
        if name in catalogue.names_in("bus"):
            return f"bus{engine}.{name}", rank
        if "." not in name and catalogue.family(name) in catalogue.names_in("engine"):
            return f"engine{engine}.{name}", rank
    return None


def name_and_unit_splits(header: str) -> list[tuple[str, str]]:
    """The ways to take a header apart: units come in brackets, or as its last words."""
    splits = [split_unit(header)]
    if splits[0][1] and parse_unit(splits[0][1]) is None:  # such as "CHT (2)" or "RPM (left)"
        splits.insert(0, (header, ""))
    for gap in list(re.finditer(r"[\s_,]+|(?=°)", header))[-3:]:
        if parse_unit(header[gap.end() :]):
            splits.append((header[: gap.start()], header[gap.end() :]))
    return splits


@lru_cache(maxsize=4096)
def meaning_of(header: str, unit_cell: str = "", recorder: str = "") -> Meaning | None:
    """The catalogue's parameter for a header, and for its cell in the row of units."""
    if is_position(header):  # LNG is no left engine's Ng
        return None
    for words, spelling in name_and_unit_splits(header[:200]):
        if found := _recognise(words, recorder):
            spelling = spelling or unit_cell.strip("()[]#- ")
            unit = parse_unit(spelling) if spelling else ""
            return with_unit(Meaning(found[0], unit, found[1]))
    return None


def with_unit(meaning: Meaning) -> Meaning:
    """The parameter that the unit suits: a fuel flow in lb/h is a flow by mass."""
    family = catalogue.family(meaning.name)
    if meaning.unit == "inch" and family == "manifold_pressure":
        return replace(meaning, unit="inHg")
    if not meaning.unit:
        return meaning
    for measure in (family, _data()["other_measures"].get(family, family)):
        if convertible(meaning.unit, _units()[measure]):
            return replace(meaning, name=meaning.name.replace(family, measure))
    return replace(meaning, unit=None)


@lru_cache(maxsize=4096)
def full_name(name: str) -> str:
    """A column's name among samples: with no prefix it is the first engine's, bus's or probe's."""
    family = catalogue.family(name)
    if family in ("cht", "tit") and name.endswith(family):
        name += "1"
    if "." not in name and family in catalogue.names_in("bus"):
        return f"bus{name.removeprefix(family) or 1}.{family}"
    return f"engine1.{name}" if "." not in name and family in catalogue.names_in("engine") else name


def settle_propeller(meanings: Sequence[Meaning | None]) -> list[Meaning | None]:
    """A geared piston engine's limits are on its propeller's speed, so that is its RPM."""
    families = {catalogue.family(meaning.name) for meaning in meanings if meaning}
    if "np" not in families or families & {"rpm", *_TURBINE}:
        return list(meanings)
    return [m and replace(m, name=re.sub(r"\bnp$", "rpm", m.name)) for m in meanings]
