"""The units of the numbers in a condition.

People write `oil_temperature > 80 °C`. What is stored and evaluated is `oil_temperature > 176`,
in each parameter's own unit, as a bound's edges are.
"""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from diagnostics import units
from diagnostics.flight.conditions import parse

UnitOf = Callable[[str], str]  # a parameter's unit, by its name in a condition

# Readers choose between these, so a bare number could be meant in either.
_OTHER_CHOICE = {"degF": "degC", "degC": "degF", "psi": "bar", "bar": "psi"}
_QUOTED_OR_NUMBER = re.compile(
    r"""'[^']*'|"[^"]*"|(?<![\w.])(?P<digits>(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)"""
    r"(?: ?(?!(?:and|or|not)\b)(?P<unit>(?:[°˚%]|[^\W\d])[\w°/·²]*))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Number:
    node: ast.expr  # with its sign
    unit: str

    @property
    def value(self) -> float:
        return float(ast.literal_eval(self.node))


def as_stored(written: str, unit_of: UnitOf) -> str:
    """Raises ValueError, with the cause, for a number whose meaning is not certain."""
    written = " ".join(written.replace("−", "-").split())
    spellings = [each["unit"] for each in _QUOTED_OR_NUMBER.finditer(written) if each["digits"]]
    bare = _QUOTED_OR_NUMBER.sub(lambda each: each["digits"] or each[0], written)
    numbers = _numbers(bare, unit_of)
    values = [_in_own_unit(*pair) for pair in zip(numbers, spellings, strict=True)]
    return _replaced(bare, numbers, [f"{round(value, 9):.7g}" for value in values])


def as_written(stored: str, unit_of: UnitOf, preferred: Mapping[str, str] = {}) -> str:
    """In a reader's units, as `as_stored` takes it back."""

    def write(value: float, unit: str) -> str:
        shown = units.shown_unit(unit, preferred)
        if shown != unit:
            value = float(f"{round(units.convert(value, unit, shown), 9):.4g}")
        return f"{value + 0:.10g} {units.symbol(shown)}".strip()

    return _with_units(stored, unit_of, write)


def as_message(stored: str, unit_of: UnitOf) -> str:
    """For a stored message, which `units.render` shows in each reader's units."""
    marked = _with_units(stored, unit_of, units.quantity)
    return re.sub(r"_(?![^⟦]*⟧)", " ", marked)  # but not within a marker


def _with_units(stored: str, unit_of: UnitOf, write: Callable[[float, str], str]) -> str:
    if not any(map(str.isdigit, stored)):
        return stored
    try:
        numbers = [each for each in _numbers(stored, unit_of) if each.unit not in ("", "rpm")]
    except ValueError:  # arithmetic across units, whose numbers have no one unit
        return stored
    return _replaced(stored, numbers, [write(each.value, each.unit) for each in numbers])


def _replaced(text: str, numbers: list[_Number], words: list[str]) -> str:
    if not numbers:
        return text
    edited = bytearray(" ".join(text.lower().split()).encode())  # as `parse` counts offsets
    for number, word in reversed(list(zip(numbers, words, strict=True))):
        edited[number.node.col_offset : number.node.end_col_offset] = word.encode()
    return edited.decode()


def _in_own_unit(number: _Number, spelling: str | None) -> float:
    value, own = number.value, number.unit
    if not spelling:
        if other := _other_choice(own):
            both = " or ".join(f"“{value:g} {units.symbol(unit)}”" for unit in (own, other))
            raise ValueError(f"Give {value:g} its unit, as in {both}.")
        return value
    unit = own if spelling == units.symbol(own) else units.parse_unit(spelling)
    if unit is None:
        raise ValueError(f"“{spelling}” is not a known unit.")
    if not own:
        raise ValueError(f"{value:g} is a plain number here, so leave out “{spelling}”.")
    if own.startswith("delta_"):
        unit = units.difference_unit(unit)
    return units.convert(value, unit, own)


def _other_choice(unit: str) -> str:
    other = units.shown_unit(unit, _OTHER_CHOICE)
    return other if other != unit else ""


def _numbers(text: str, unit_of: UnitOf) -> list[_Number]:
    """From left to right."""
    nodes = ast.walk(parse(text)) if text.strip() else ()
    comparisons = [node for node in nodes if isinstance(node, ast.Compare)]
    found = [number for each in comparisons for number in _in_comparison(each, unit_of)]
    return sorted(found, key=lambda number: number.node.col_offset)


def _in_comparison(comparison: ast.Compare, unit_of: UnitOf) -> list[_Number]:
    inside = list(ast.walk(comparison))
    if any(isinstance(node, ast.Constant) and isinstance(node.value, str) for node in inside):
        return [_Number(node, "") for node in _literals(comparison)]
    measured = {unit_of(node.id) for node in inside if isinstance(node, ast.Name)}
    scaled = any(isinstance(node, ast.Mult | ast.Div) for node in inside)
    if scaled or len(set(map(units.difference_unit, measured))) != 1:
        if any(map(_other_choice, measured)):
            raise _depends_on_unit(comparison)
        return [_Number(node, "") for node in _literals(comparison)]
    unit = min(measured, key=len)  # degF, where it is beside delta_degF
    if unit not in units.units_like("degF"):
        return [_Number(node, unit) for node in _literals(comparison)]

    # A scale of temperature has its own zero, so 10 °C is 50 °F, and 10 °C hotter is 18 °F hotter.
    terms = [comparison.left, *comparison.comparators]
    levels = {_levels(term, unit, unit_of) for term in terms if not _is_literal(term)}
    if levels not in ({0}, {1}):
        raise _depends_on_unit(comparison)
    step = "delta_degC" if unit in ("degC", "kelvin") else "delta_degF"
    return [
        _Number(node, unit if node in terms and levels == {1} else step)
        for node in _literals(comparison)
    ]


def _levels(node: ast.expr, unit: str, unit_of: UnitOf) -> int:
    """The temperatures added, less those taken away: 1 for a temperature, 0 for a difference."""
    match node:
        case ast.Name(id=name):
            return int(unit_of(name) == unit)
        case ast.UnaryOp(operand=part):
            return -_levels(part, unit, unit_of)
        case ast.BinOp(left=left, op=sign, right=right):
            way = -1 if isinstance(sign, ast.Sub) else 1
            return _levels(left, unit, unit_of) + way * _levels(right, unit, unit_of)
    return 0


def _depends_on_unit(comparison: ast.Compare) -> ValueError:
    return ValueError(
        f"What “{ast.unparse(comparison)}” means would depend on the units. Compare a temperature "
        "or a pressure with a number or with one in its own unit, using only + and -."
    )


def _is_literal(node: ast.AST) -> bool:
    unsigned = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(unsigned, ast.Constant) and not isinstance(unsigned.value, str)


def _literals(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr) and _is_literal(child):
            yield child
        else:
            yield from _literals(child)
