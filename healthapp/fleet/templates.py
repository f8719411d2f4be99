"""Templates as TOML: reading them, and choosing the one that suits a file."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from django.core.exceptions import ValidationError

from diagnostics.catalogue import family
from healthapp.fleet.models import Template

SHIPPED = Path(__file__).with_name("shipped")
MAX_TEMPLATE_BYTES = 200_000
FORMAT_VERSION = 2  # in 1, a condition's numbers had no units, and were in each parameter's own

Section = TypeVar("Section")


@dataclass(frozen=True)
class ParameterEntry:
    name: str
    label: str = ""
    unit: str = ""
    categories: list[str] = field(default_factory=list)
    derivation: str = ""
    sources: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class BoundEntry:
    name: str
    parameter: str
    unit: str = ""  # of the edges as written
    lower: dict[str, float] = field(default_factory=dict)
    upper: dict[str, float] = field(default_factory=dict)
    category_zones: dict[str, str] = field(default_factory=dict)
    condition: str = ""
    seconds: float = 0
    deadband: float = 0
    clear_seconds: float = 0
    escalate_after: int = 3
    escalate_window: int = 10
    source: str = ""


@dataclass(frozen=True)
class TypeEntry:
    name: str
    position: str
    component: str
    code: str = ""
    stale_days: int = 45
    break_in_hours: int = 0
    parameters: list[str] = field(default_factory=list)
    bounds: list[BoundEntry] = field(default_factory=list)


@dataclass(frozen=True)
class Blueprint:
    """What a template's file says."""

    name: str
    title: str
    types: list[TypeEntry]
    description: str = ""
    format: int = FORMAT_VERSION
    aircraft: bool = True  # false for a part by itself
    any_make: bool = False  # its types are shared by aircraft with different manuals
    airframes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    parameters: list[ParameterEntry] = field(default_factory=list)


def parse_template(text: str) -> Blueprint:
    if len(text) > MAX_TEMPLATE_BYTES:
        raise ValidationError(f"A template can have at most {MAX_TEMPLATE_BYTES:,} characters.")
    try:
        blueprint = _section(Blueprint, tomllib.loads(text), "the template")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValidationError(f"This is not a TOML file: {error}") from error
    if blueprint.format > FORMAT_VERSION:
        raise ValidationError("This template was made by a newer version of AeroVitals.")
    return blueprint


@cache
def shipped_templates() -> dict[str, Blueprint]:
    files = sorted(SHIPPED.glob("*.toml"))
    return {path.stem: parse_template(path.read_text(encoding="utf-8")) for path in files}


def all_templates() -> dict[str, Blueprint]:
    imported = {row.name: parse_template(row.text) for row in Template.objects.order_by("name")}
    return shipped_templates() | imported


def find_template(name: str) -> Blueprint:
    templates = all_templates()
    if name not in templates:
        raise ValidationError(
            {"template": f"There is no template “{name}”. Choose from: {', '.join(templates)}."}
        )
    return templates[name]


def template_for(airframe: str, columns: Iterable[str]) -> str:
    """The shipped template for the airframe that a file names, or else for its columns."""
    templates = shipped_templates()
    for name, blueprint in templates.items():
        if any(re.search(pattern, airframe, re.IGNORECASE) for pattern in blueprint.airframes):
            return name
    families = {family(column) for column in columns}
    if "cht" in families:  # a test cell's or a geared engine's log may have torque and Np too
        return "piston"
    marks = {name: len(families & set(each.columns)) for name, each in templates.items()}
    # A turbine shares columns with a piston engine, so any other template's mark comes first.
    marked = [name for name in marks if marks[name] and name != "piston"]
    return max(marked, key=marks.__getitem__, default="piston")


def _section(kind: type[Section], table: Any, where: str) -> Section:
    expected = {each.name: each for each in fields(kind)}  # type: ignore[arg-type]
    _value(dict, table, where)
    if unknown := table.keys() - expected.keys():
        raise ValidationError(f"“{min(unknown)}” is not a known key in {where}.")
    for name, each in expected.items():
        if name not in table and each.default is MISSING and each.default_factory is MISSING:
            raise ValidationError(f"“{name}” is missing from {where}.")
    where = f"“{table['name']}”"
    return kind(
        **{key: _value(expected[key].type, table[key], f"{key} of {where}") for key in table}
    )


def _value(kind: Any, value: Any, where: str) -> Any:
    if hasattr(kind, "__dataclass_fields__"):
        return _section(kind, value, where)
    outer, inner = get_origin(kind) or kind, get_args(kind)
    accepted: Any = (int, float) if outer is float else outer
    if not isinstance(value, accepted):
        wanted = {dict: "a table", list: "a list", str: "text", bool: "true or false"}
        raise ValidationError(f"Expected {wanted.get(outer, 'a number')} for {where}.")
    if outer is str and "\0" in value:
        raise ValidationError(f"There is a NUL character in {where}.")
    if inner and outer is list:
        return [_value(inner[0], each, where) for each in value]
    if inner:
        return {key: _value(inner[1], each, where) for key, each in value.items()}
    return value
