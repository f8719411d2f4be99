"""The usual causes of each symptom, most likely first. They are kept in `causes.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from diagnostics.flight.positions import family_of


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def causes_for(name: str, symptom: str) -> tuple[str, ...]:
    """What to check first when a column, such as `cht6`, is `high`, `low`, `sensor` and so on."""
    table = _table()
    own = table.get(name) or table.get(family_of(name), {})
    return tuple(own.get(symptom) or table["any"].get(symptom, ()))
