"""The grid as a spreadsheet with a row for each rule, and back."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import IO, Any

from django.core.exceptions import ValidationError

from diagnostics import units
from diagnostics.belief_rules.rules import size_problem
from diagnostics.readers import limits
from diagnostics.readers.columns import plain_text, split_unit
from diagnostics.readers.results import Question, Unreadable
from healthapp import spreadsheets
from healthapp.accounts.models import User
from healthapp.learning import versions
from healthapp.learning.data import Input
from healthapp.learning.kinds.belief_rules.drafting import MOST_RULES, columns_of, current
from healthapp.learning.kinds.belief_rules.grid import Grid, Problem
from healthapp.learning.models import Model, Version
from healthapp.spreadsheets import Sheet

WEIGHT = "Rule weight"
_PROBLEMS_LISTED = 50


def sheet_of(grid: Grid, inputs: Sequence[Input], grades: Sequence[str]) -> Sheet:
    titles = [f"{each.label} [{units.symbol(each.unit)}]".removesuffix(" []") for each in inputs]
    rules = zip(grid.premises(), grid.cells, strict=True)
    rows = [
        [number, *premise, *map(_typed, cells)] for number, (premise, cells) in enumerate(rules, 1)
    ]
    return ["Rule", *titles, *(f"Belief in {grade}" for grade in grades), WEIGHT], rows


def save_sheet(user: User | None, model: Model, file: IO[bytes], name: str) -> Version:
    """As a new version. Utilities and attribute weights stay as they were."""
    base = current(model)
    grid = grid_from(file, name, base.inputs if base else columns_of(model), model.grades)
    if problems := grid.problems()[:_PROBLEMS_LISTED]:
        raise ValidationError({"file": [in_words(each, model.grades) for each in problems]})
    kept = base.expert.as_lists() if base else {}
    return versions.edit(user, model, kept | grid.changes())


def grid_from(file: IO[bytes], name: str, inputs: Sequence[Input], grades: Sequence[str]) -> Grid:
    """Rows may come in any order. The referential values are those that the rows name."""
    records = spreadsheets.read(name, file.read(limits.RECORDS_BYTES + 1), limits.TREND_ROWS)
    try:
        premises = list(zip(*(_attribute(records, each) for each in inputs), strict=True))
        places = [_place(records, f"Belief in {grade}", grade) for grade in grades]
    except (Unreadable, Question) as error:
        raise ValidationError({"file": str(error)}) from error
    weight = records.find(WEIGHT, "weight")
    rules: dict[tuple[Any, ...], tuple[int, list[str]]] = {}
    for premise, row, line in zip(premises, records.rows, records.lines, strict=True):
        if premise in rules:
            raise ValidationError(
                {"file": f"Lines {rules[premise][0]} and {line} are the same rule."}
            )
        rules[premise] = (
            line,
            [*(row[place] for place in places), "" if weight is None else row[weight]],
        )
    values = [
        list(dict.fromkeys(axis)) if each.categories else sorted(set(axis))
        for each, axis in zip(inputs, zip(*premises, strict=True), strict=True)
    ]
    if problem := size_problem([len(axis) for axis in values], MOST_RULES):
        raise ValidationError({"file": problem})
    if missing := next((premise for premise in product(*values) if premise not in rules), None):
        raise ValidationError({"file": _lacking(missing, inputs, premises, records.lines)})
    return Grid(values, [rules[premise][1] for premise in product(*values)])


def in_words(problem: Problem, grades: Sequence[str]) -> str:
    cell = "" if problem.column is None else f", {[*grades, 'weight'][problem.column]}"
    return f"Rule {problem.rule + 1}{cell}: {problem.text}"


def _lacking(
    missing: tuple[Any, ...], inputs: Sequence[Input], premises: list[Any], lines: list[int]
) -> str:
    """A value that only one row has is most likely a slip, so that row is named."""
    words = " and ".join(f"{each.label} {v}" for each, v in zip(inputs, missing, strict=True))
    message = f"There is no rule for {words}. Each combination of values needs a row."
    for axis in zip(*premises, strict=True):
        rarest, count = Counter(axis).most_common()[-1]
        if count == 1:
            return f"{message} Only line {lines[axis.index(rarest)]} has “{rarest!s:.40}”."
    return message


def _typed(cell: str) -> float | str:
    try:
        return float(cell)
    except ValueError:
        return cell


def _spelling(text: str) -> str:
    return " ".join(plain_text(text).casefold().split())


def _place(records: Any, *names: str) -> int:
    if (place := records.find(*names)) is None:
        raise Unreadable(
            f"There is no column “{names[0]}”. Give that name to one of: "
            f"{', '.join(records.header):.200}."
        )
    return int(place)


def _attribute(records: Any, column: Input) -> list[Any]:
    place = _place(records, column.label, column.name)
    if column.categories:
        known = {_spelling(name): name for name in column.categories}
        cells = [row[place] for row in records.rows]
        values = [known.setdefault(_spelling(cell), cell) or None for cell in cells]
    else:
        values = records.numbers(place)
    if None in values:
        raise Unreadable(f"Line {records.lines[values.index(None)]} has no {column.label}.")
    unit = units.parse_unit(split_unit(records.header[place])[1] or "")
    if not (unit and column.unit) or unit == column.unit:
        return values
    if not units.convertible(unit, column.unit):
        raise Unreadable(f"{column.label} cannot be in {units.symbol(unit)}.")
    return [float(f"{units.convert(value, unit, column.unit):.7g}") for value in values]
