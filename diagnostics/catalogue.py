"""The parameters that the product knows by name, with their labels and units."""

import re
import tomllib
from collections.abc import Container
from functools import cache
from pathlib import Path
from typing import Any

from diagnostics.bounds import Parameter


@cache
def _groups() -> dict[str, dict[str, dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _parameters() -> dict[str, Parameter]:
    return {
        name: Parameter(name, entry["label"], entry.get("unit", ""))
        for group in _groups().values()
        for name, entry in group.items()
    }


def known_parameters() -> dict[str, Parameter]:
    """By family name: `cht` stands for `cht1` to `cht6`."""
    return dict(_parameters())


def names_in(group: str) -> list[str]:
    """The parameters of an `engine`, a `bus`, the `aircraft`, or NASA's `cmapss` turbofan."""
    return list(_groups()[group])


def is_numbered(name: str) -> bool:
    """Whether an engine has one of these for each cylinder or probe."""
    return bool(_groups()["engine"].get(name, {}).get("numbered"))


def family(column: str, names: Container[str] | None = None) -> str:
    """The parameter, among `names` or else the catalogue's, that a column is one of.

    `engine1.cht6` gives `cht`, and `n1` stays `n1`. An unknown column gives its own local name.
    """
    names = _parameters() if names is None else names
    local = re.sub(r"^(engine|bus)\d+\.", "", column)
    stem = local.rstrip("0123456789")
    return stem if local not in names and stem in names else local


def label(column: str, parameter: Parameter | None = None) -> str:
    """A column of `parameter`, or else of the catalogue's, in words: `engine1.egt6` is "EGT 6"."""
    local = re.sub(r"^engine\d+\.", "", re.sub(r"^bus(\d+)\.(.+)", r"\2\1", column))
    parameter = parameter or _parameters().get(family(local))
    if parameter is None:
        return local[:1].upper() + local[1:].replace("_", " ")
    words, number = parameter.label, local.removeprefix(parameter.name)
    if number and words.startswith("Bus "):
        return words.replace("Bus", f"Bus {number}", 1)
    if number and " against " in words:
        return words.replace(" against ", f" {number} against ", 1)
    return f"{words} {number}".strip()
