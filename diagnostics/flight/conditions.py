"""The language of a bound's condition, such as `airborne and rpm > 1800`.

The text is parsed, never executed. Logic has three values: where a reading is unknown, a
comparison with it is neither true nor false. Numbers are in each parameter's unit:
`condition_units` takes them from and to what people write.
"""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from diagnostics.flight.clock import Mask, Values
from diagnostics.flight.positions import family_of

MAX_LENGTH = 300
MAX_NESTING = 12

STATES = {
    "running": "The engine runs by itself.",
    "starting": "The first 30 s of running, and for a turbine the minute before as well.",
    "stopping": "The last 10 s of running.",
    "settled": "Running, and neither starting nor stopping.",
    "at_power": "The engine gives real power: not idling, taxiing or windmilling.",
    "high_power": "At power, near the highest of this recording.",
    "steady": "Running, with power much as it was 20 s before.",
    "airborne": "From lift-off to touchdown.",
    "on_ground": "Not airborne.",
    "takeoff": "At power, from 10 s before lift-off to 50 s after.",
    "climb": "After take-off, at power and rising by over 300 ft a minute.",
    "cruise": "After take-off, at power and level.",
    "descent": "Airborne and sinking by over 300 ft a minute.",
    "landing": "Within 15 s of touchdown.",
    "manoeuvring": "Within a few seconds of a load below 0.5 g or above 2 g.",
    "aerobatic": "The recording has three or more aerobatic figures.",
    "cylinder_probes": "The engine has CHT or EGT probes, which a diesel lacks.",
    "high_revving": "The engine cruises above 3,400 rpm, as geared ones do.",
    "system_14v": "The aircraft has a 14 V electrical system.",
    "system_28v": "The aircraft has a 28 V electrical system.",
}
# The states that tell what is fitted, not what happens: in words where each holds, and where not.
EQUIPMENT = {
    "cylinder_probes": ("the engine has CHT or EGT probes", "the engine has no CHT or EGT probes"),
    "high_revving": ("the engine cruises above 3,400 rpm", "the engine cruises below 3,400 rpm"),
    "system_14v": ("the electrical system is 14 V", "the electrical system is 28 V"),
    "system_28v": ("the electrical system is 28 V", "the electrical system is 14 V"),
}

_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

Reading = Callable[[str], Values | np.ndarray | None]


def check_condition(text: str, known_names: Collection[str]) -> None:
    """Raises ValueError, with the cause, unless the text is a condition over these parameters."""
    for name in names_in(text):
        if name not in STATES and name not in known_names and family_of(name) not in known_names:
            raise ValueError(
                f"“{name}” is neither a parameter of this component nor a state "
                f"({', '.join(STATES)})."
            )


@lru_cache(maxsize=512)
def names_in(text: str) -> tuple[str, ...]:
    """The states and parameters that a condition mentions."""
    nodes = ast.walk(parse(text)) if text.strip() else ()
    return tuple(dict.fromkeys(node.id.lower() for node in nodes if isinstance(node, ast.Name)))


def evaluate(
    text: str, length: int, states: Mapping[str, Mask], reading: Reading
) -> tuple[Mask, Mask]:
    """Where the condition is known to hold, and where it is known not to."""
    nowhere = np.zeros(length, dtype=bool)
    if not text.strip():
        return ~nowhere, nowhere

    def test(node: ast.expr) -> tuple[Mask, Mask]:
        if isinstance(node, ast.BoolOp):
            holds, fails = zip(*map(test, node.values), strict=True)
            if isinstance(node.op, ast.And):
                return reduce(operator.and_, holds), reduce(operator.or_, fails)
            return reduce(operator.or_, holds), reduce(operator.and_, fails)
        if isinstance(node, ast.UnaryOp):
            return test(node.operand)[::-1]
        if isinstance(node, ast.Compare):
            return _compare(node, reading, nowhere)
        assert isinstance(node, ast.Name)
        state = states.get(node.id.lower())
        return (nowhere, nowhere) if state is None else (state, ~state)

    return test(parse(text))


def _compare(node: ast.Compare, reading: Reading, nowhere: Mask) -> tuple[Mask, Mask]:
    with np.errstate(all="ignore"):
        terms = [_value(term, reading) for term in (node.left, *node.comparators)]
    holds, fails = ~nowhere, nowhere
    for left, comparison, right in zip(terms, node.ops, terms[1:], strict=False):
        known = _known(left) & _known(right)
        if _is_text(left) != _is_text(right) or not known.any():
            holds = nowhere
            continue
        result = _COMPARISONS[type(comparison)](left, right)
        holds, fails = holds & result & known, fails | (~result & known)
    return holds, fails


def _is_text(value: Any) -> bool:
    return bool(value.dtype.kind == "U")


def _known(value: Any) -> Any:
    return value != "" if _is_text(value) else value == value


def _value(node: ast.expr, reading: Reading) -> Any:
    if isinstance(node, ast.Constant):
        text = isinstance(node.value, str)
        return np.array(str(node.value).casefold()) if text else np.float32(str(node.value))
    if isinstance(node, ast.Name):
        values = reading(node.id.lower())
        return np.float32("nan") if values is None else values
    if isinstance(node, ast.UnaryOp):
        return -_number(node.operand, reading)
    assert isinstance(node, ast.BinOp)
    return _ARITHMETIC[type(node.op)](_number(node.left, reading), _number(node.right, reading))


def _number(node: ast.expr, reading: Reading) -> Any:
    value = _value(node, reading)
    return np.float32("nan") if _is_text(value) else value


@lru_cache(maxsize=512)
def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"A condition may have at most {MAX_LENGTH} characters.")
    try:
        tree = ast.parse(" ".join(text.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise ValueError(
            "This is not a condition. Write one such as “airborne and cht > 200 °C”, "
            "with no comma in a number, and == for “is”."
        ) from None
    _check_test(tree, 0)
    return tree


def _check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise ValueError(f"A condition may be nested at most {MAX_NESTING} deep.")


def _check_test(node: ast.expr, depth: int) -> None:
    _check_depth(depth)
    match node:
        case ast.BoolOp(values=parts):
            for part in parts:
                _check_test(part, depth + 1)
        case ast.UnaryOp(op=ast.Not(), operand=part):
            _check_test(part, depth + 1)
        case ast.Compare(ops=signs) if all(type(sign) in _COMPARISONS for sign in signs):
            for term in (node.left, *node.comparators):
                _check_term(term, depth + 1)
        case ast.Name(id=word) if word in STATES:
            pass
        case _:
            raise ValueError(
                f"“{ast.unparse(node)}” is neither a comparison, such as “rpm > 1800”, "
                f"nor a state ({', '.join(STATES)})."
            )


def _check_term(node: ast.expr, depth: int) -> None:
    _check_depth(depth)
    match node:
        case ast.Name(id=word) if word not in STATES:
            pass
        case ast.Constant(value=value) if type(value) in (int, float, str):
            pass
        case ast.UnaryOp(op=ast.USub(), operand=part):
            _check_term(part, depth + 1)
        case ast.BinOp(op=sign) if type(sign) in _ARITHMETIC:
            _check_term(node.left, depth + 1)
            _check_term(node.right, depth + 1)
        case _:
            raise ValueError(
                f"“{ast.unparse(node)}” cannot be compared. Use parameters, numbers, "
                "+ - * /, and categories in quotes."
            )
