"""The columns of a spreadsheet that hold features."""

import re
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError

from diagnostics import units
from diagnostics.readers.columns import split_unit, squeeze
from diagnostics.readers.numbers import is_missing, is_number
from diagnostics.readers.results import Unreadable
from healthapp.accounts.models import User
from healthapp.cases import catalogue
from healthapp.cases.catalogue import value_key
from healthapp.cases.models import Feature, Value

if TYPE_CHECKING:
    from diagnostics.readers.table import Records


def title(feature: Feature) -> str:
    return f"{feature} ({feature.unit})" if feature.unit else feature.name


def cell(value: Value | None) -> Any:
    return {True: "present", False: "absent"}[value] if isinstance(value, bool) else value


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps an exported text from being taken for a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", text)


def is_unknown(text: str) -> bool:
    return is_missing(text) or text.casefold() == "unknown"


def read_features(
    user: User | None, records: "Records", places: list[int], add_unknown: bool
) -> tuple[list[dict[str, Value]], list[str]]:
    """Each row's `Case.features`, and a sentence for each column that could not be read."""
    listed, problems = catalogue.entries(Feature), []
    read = cache(lambda text: "" if is_unknown(plain := unguarded(text)) else plain)
    columns = {at: [read(row[at]) for row in records.rows] for at in places}
    # Beside 1 and −1, a 0 is unknown, as Xu, Zhang and Chen write it. Beside 1 alone it is absent.
    signed = any({"-1", "−1"} & {*cells} and _are_ticks(cells) for cells in columns.values())
    rows: list[dict[str, Value]] = [{} for _ in records.rows]
    taken: set[Feature] = set()
    for at, cells in columns.items():
        if not any(cells):
            continue
        header = unguarded(records.header[at])
        try:
            feature, unit = _feature(user, header, cells, listed, add_unknown)
            if feature in taken:
                raise ValidationError(f"Two columns hold “{feature}”.")
            taken.add(feature)
            if feature.form == Feature.Form.NUMBER:
                given = _numbers(records, at, cells, unit, feature)
            elif feature.form == Feature.Form.TICK:
                given = [("" if signed else "absent") if text == "0" else text for text in cells]
            else:
                given = list(cells)
            _put(rows, feature, given, records.lines)
        except ValidationError as error:
            problems.append(f"Column {at + 1}: {error.messages[0]}")
        except Unreadable as error:
            problems.append(str(error))
    return rows, problems


def _are_ticks(cells: list[str]) -> bool:
    return set(map(value_key, set(cells))) <= {"", "0", *catalogue.TICKS}


def _feature(
    user: User | None, header: str, cells: list[str], listed: dict[str, Feature], add_unknown: bool
) -> tuple[Feature, str]:
    """The column's feature, and the unit in its header."""
    name, spelling = split_unit(header)
    unit = units.parse_unit(spelling) if spelling else None
    if not unit or squeeze(header) in listed:
        name, unit = header, ""
    values = list({value_key(text): text for text in reversed(cells) if text}.values())
    if feature := listed.get(squeeze(name)):
        if add_unknown and feature.categories:
            known = set(map(value_key, feature.categories))
            new = sorted(each for each in values if value_key(each) not in known)
            catalogue.change_entry(user, feature, categories=feature.categories + new)
        return feature, unit
    if not add_unknown:
        raise ValidationError(catalogue.not_listed(header, listed, "feature"))
    fields: dict[str, Any] = {}
    if unit or not _are_ticks(cells):
        # One stray word does not make measurements a category: reading them will name it.
        if unit or sum(map(is_number, values)) > 0.8 * len(values):
            fields = {"form": Feature.Form.NUMBER, "unit": unit}
        elif len(values) > catalogue.MOST_CATEGORIES:
            raise ValidationError(
                f"“{header[:100]}” has {len(values):,} different texts, and a feature may have "
                f"{catalogue.MOST_CATEGORIES}. Leave it out if it is a name, a date or a note."
            )
        else:
            fields = {"form": Feature.Form.CATEGORY, "categories": sorted(values)}
    listed[squeeze(name)] = catalogue.add_entry(user, Feature, name=name, **fields)
    return listed[squeeze(name)], unit


def _numbers(
    records: "Records", at: int, cells: list[str], unit: str, feature: Feature
) -> list[Any]:
    column = replace(records, header=[records.header[at]], rows=[[text] for text in cells])
    numbers = column.numbers(0)
    if not unit or unit == feature.unit:
        return numbers
    if not feature.unit or not units.convertible(unit, feature.unit):
        raise ValidationError(f"“{title(feature)}” cannot be given in {units.symbol(unit)}.")
    return [None if each is None else units.convert(each, unit, feature.unit) for each in numbers]


def _put(
    rows: list[dict[str, Value]], feature: Feature, given: list[Any], lines: list[int]
) -> None:
    key, checked = str(feature.pk), cache(partial(catalogue.checked_value, feature))
    for row, value, line in zip(rows, given, lines, strict=True):
        if value not in ("", None):
            try:
                row[key] = checked(value)
            except ValueError as error:
                raise Unreadable(f"Line {line}, {feature}: {error}") from None
