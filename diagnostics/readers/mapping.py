"""How a plain table is to be read: the choices, and the check of a user's reply."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from diagnostics import catalogue
from diagnostics.bounds import Parameter
from diagnostics.readers.columns import Meaning, full_name, unit_of, with_unit
from diagnostics.readers.numbers import DECIMALS, parse_number
from diagnostics.readers.results import Misfit
from diagnostics.units import convertible, parse_unit, symbol, units_like

LAYOUTS = {"samples": "Samples within a flight", "rows": "One row for each flight or cycle"}
ROLES = {
    "parameter": "A measured value",
    "category": "A category, in words",
    "time": "Time, or date and time",
    "date": "Date",
    "utc_offset": "Offset from UTC",
    "component": "Component's serial or unit number",
    "cycle": "Cycle or flight number",
    "hours": "Hours in service",
    "label": "Label, for training a model",
    "ignore": "Do not read",
}
DATE_ORDERS = {
    "day_first": "Day first: 01/02/2024 is 1 February",
    "month_first": "Month first: 01/02/2024 is 2 January",
}
NAMED_ROLES = ("parameter", "category")
NAME = re.compile(r"[a-z][a-z0-9_]{0,59}(\.[a-z][a-z0-9_]{0,39})?")


@dataclass(frozen=True)
class ColumnUse:
    name: str  # the header's text
    role: str  # a key of ROLES, or "position" for a latitude or a longitude
    parameter: str = ""
    unit: str = ""  # in the file
    note: str = ""  # why the user should look at this column


@dataclass(frozen=True)
class TableMapping:
    layout: str
    columns: list[ColumnUse]
    interval: float | None = None
    date_order: str = ""
    decimal: str = ""
    date_spelling: str = ""  # of the dates that `date_order` was given for

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def column(self, role: str) -> int | None:
        return next((i for i, use in enumerate(self.columns) if use.role == role), None)

    def with_role(self, *roles: str) -> dict[int, ColumnUse]:
        return {i: use for i, use in enumerate(self.columns) if use.role in roles}


def unit_choices() -> dict[str, str]:
    words = {
        "dimensionless": "fraction of 1",
        "delta_degF": "°F difference",
        "delta_degC": "°C difference",
    }
    return {"": "no unit"} | {unit: words.get(unit, symbol(unit)) for unit in units_like("")}


def parameter_choices(parameters: Sequence[Parameter] = ()) -> dict[str, str]:
    """Names to offer for a column. Any other lower-case name makes a new parameter."""
    engine = [
        f"{name}{number}"
        for name in catalogue.names_in("engine")
        for number in (["", *range(1, 7)] if catalogue.is_numbered(name) else [""])
    ]
    names = [*engine, *catalogue.names_in("bus"), "bus2.voltage", *catalogue.names_in("aircraft")]
    return (
        {name: catalogue.label(name) for name in names}
        | {f"engine2.{name}": f"Engine 2: {catalogue.label(name)}" for name in engine}
        | {parameter.name: parameter.label for parameter in parameters if not parameter.derivation}
    )


def own_parameter(name: str, parameters: Sequence[Parameter]) -> Parameter | None:
    by_name = {parameter.name: parameter for parameter in parameters}
    return by_name.get(catalogue.family(name, by_name))


def target_unit(use: ColumnUse, layout: str, parameters: Sequence[Parameter]) -> str:
    """Samples are kept in the catalogue's units, and a row in those of the user's parameters."""
    own = own_parameter(use.parameter, parameters)
    units = [unit_of(use.parameter), own.unit if own else None]
    return next(
        (unit for unit in (units if layout == "samples" else units[::-1]) if unit), use.unit
    )


def parse_reply(reply: object, proposal: TableMapping) -> TableMapping:
    """A reply in the form of `proposal`, which supplies whatever it leaves out."""
    if not isinstance(reply, Mapping):
        raise Misfit("The reply must be the proposed mapping, edited or as it is.")
    fields = proposal.as_json() | dict(reply)
    entries = fields["columns"]
    if not isinstance(entries, list) or len(entries) != len(proposal.columns):
        raise Misfit(f"The mapping must list all {len(proposal.columns)} columns, in order.")
    interval = fields["interval"]
    return TableMapping(
        _choice(fields, "layout", LAYOUTS),
        [_parse_column(*pair) for pair in zip(entries, proposal.columns, strict=True)],
        None if interval in (None, "") else _parse_interval(interval),
        _choice(fields, "date_order", {"": "", **DATE_ORDERS}),
        _choice(fields, "decimal", {"": "", **DECIMALS}),
        str(fields["date_spelling"])[:20],
    )


def _choice(fields: Mapping[str, Any], key: str, options: Mapping[str, str]) -> str:
    value = fields.get(key) or ""
    if not isinstance(value, str) or value not in options:
        raise Misfit(
            f"The {key.replace('_', ' ')} must be one of: {', '.join(filter(None, options))}."
        )
    return value


def _parse_interval(interval: object) -> float:
    seconds = parse_number(str(interval).replace(",", "."))
    if seconds is None or not 0.0001 <= seconds <= 600:
        raise Misfit("The interval must be a number of seconds, from 0.0001 to 600.")
    return seconds


def _parse_column(entry: object, proposed: ColumnUse) -> ColumnUse:
    if proposed.role == "position":
        return proposed
    if not isinstance(entry, Mapping):
        raise Misfit(f"The entry for “{proposed.name}” must have a role, a parameter and a unit.")
    fields = asdict(proposed) | dict(entry)
    role = "ignore" if fields["role"] == "position" else _choice(fields, "role", ROLES)
    spelling = str(fields["unit"] or "").strip()[:40]
    unit = parse_unit(spelling) if spelling else ""
    if unit is None and role in ("parameter", "time"):
        raise Misfit(f"The unit “{spelling}” of “{proposed.name}” is not known.")
    name = str(fields["parameter"] or "").strip().lower()[:120]
    if role == "parameter" and unit_of(name):
        name = with_unit(Meaning(name, unit)).name
    return replace(proposed, role=role, parameter=name, unit=unit or "")


def check_mapping(mapping: TableMapping, parameters: Sequence[Parameter]) -> None:
    """Raises Misfit, with the cause, unless a table can be read this way."""
    named = mapping.with_role(*NAMED_ROLES).values()
    if not named:
        raise Misfit("No column is read as a value or a category.")
    for use in named:
        _check_column(use, mapping.layout, parameters)
    as_stored = full_name if mapping.layout == "samples" else str
    roles = [
        f"the {u.role.replace('_', ' ')}"
        for u in mapping.columns
        if u.role not in (*NAMED_ROLES, "ignore", "position")
    ]
    for name, count in Counter([*roles, *(as_stored(use.parameter) for use in named)]).items():
        if count > 1:
            raise Misfit(f"{count} columns are read as {name}. Choose one.")
    for use in mapping.with_role("time").values():
        if use.unit and not convertible(use.unit, "second"):
            raise Misfit(f"{symbol(use.unit)} is not a unit of time, as “{use.name}” needs.")
    if (
        mapping.layout == "samples"
        and not mapping.with_role("time", "date")
        and not mapping.interval
    ):
        raise Misfit("No column is the time, so the interval between rows is needed.")


def _check_column(use: ColumnUse, layout: str, parameters: Sequence[Parameter]) -> None:
    if not NAME.fullmatch(use.parameter):
        raise Misfit(f"“{use.name}” needs a parameter's name, in letters, digits and underscores.")
    own = own_parameter(use.parameter, parameters)
    if use.role == "category":
        if unit_of(use.parameter) or (own and own.unit):
            raise Misfit(f"{use.parameter} is a measured value, so “{use.name}” cannot be words.")
        return
    if own and own.categories:
        raise Misfit(f"{use.parameter} is a category, so “{use.name}” cannot be a measured value.")
    target = target_unit(use, layout, parameters)
    if use.unit != target and not (use.unit and convertible(use.unit, target)):
        raise Misfit(f"“{use.name}” needs a unit that converts to {symbol(target)}.")
