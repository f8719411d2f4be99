"""Which columns a position sees, and by which names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from diagnostics.catalogue import names_in

ELECTRICAL = "electrical"
AIRCRAFT_COLUMNS = frozenset(names_in("aircraft"))


def is_engine(position: str) -> bool:
    return position.startswith("engine") and position[6:].isdigit()


@lru_cache(maxsize=4096)
def local_name(position: str, column: str) -> str | None:
    """The position's own name for a column, or None where it belongs to another position."""
    owner, dot, name = column.partition(".")
    if not dot:
        return column
    if owner == position:
        return name
    if position == ELECTRICAL and owner.startswith("bus") and owner[3:].isdigit():
        return name + owner[3:]
    return None


def full_name(position: str, name: str, columns: Iterable[str] = ()) -> str:
    """The column behind a local name. Give `columns` to place a user's own parameters too."""
    if matches := [column for column in columns if local_name(position, column) == name]:
        return max(matches, key=len)
    if name in AIRCRAFT_COLUMNS:
        return name
    if position == ELECTRICAL and (bus := re.fullmatch(r"(\D+)(\d+)", name)):
        return f"bus{bus[2]}.{bus[1]}"
    return f"{position}.{name}" if is_engine(position) else name


def family_of(name: str) -> str:
    """`cht6` is of the family `cht`. The spool speeds are names in their own right."""
    return name if name in ("n1", "n2") else name.rstrip("0123456789") or name


def members(family: str, names: Iterable[str]) -> list[str]:
    """The names that a parameter stands for: itself, and its numbered columns, in order."""
    found = [name for name in names if name.startswith(family)]
    found = [name for name in found if name == family or family_of(name) == family]
    return sorted(found, key=lambda name: (len(name), name))
