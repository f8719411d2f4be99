"""From what a person wrote to a checked rule base. The bounds fill in what they left out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError

from diagnostics import catalogue
from diagnostics.belief_rules import proposal
from diagnostics.belief_rules.rules import Rules, axis_problem, size_problem
from diagnostics.bounds import Bound
from healthapp.fleet.bounds import bounds_of_type
from healthapp.learning import archive, inputs, versions
from healthapp.learning.data import Input
from healthapp.learning.kinds.belief_rules.rule_base import RuleBase
from healthapp.learning.models import Model, Version

MOST_RULES = 10_000
MOST_GRADES = 10
_KEYS = ("referential_values", "utilities", "beliefs", "rule_weights", "attribute_weights")


def written(version: Version) -> RuleBase:
    """A version's rules as the expert left them."""
    return RuleBase.from_state(archive.state_of(version) | {"trained": []})


def current(model: Model, version_id: int | None = None) -> RuleBase | None:
    """That version's rules or the newest, unless the parameters or grades have changed since."""
    chosen = model.versions.filter(pk=version_id or 0, state=Version.State.READY).first()
    version = chosen or versions.newest(model)
    return written(version) if version and versions.same_frame(version, model) else None


def columns_of(model: Model) -> list[Input]:
    assert model.component_type
    seen = {each.name: each for each in inputs.available(model.component_type)}
    return [seen.get(each.name, each) for each in inputs.describe(model.parameters)]


def proposed_values(model: Model, columns: Sequence[Input]) -> list[list[Any]]:
    """The edges of each parameter's zones; without a bound, the spread of its recent values."""
    assert model.component_type
    recent = inputs.recent_values(model.component_type)
    proposed: list[list[Any]] = []
    for column, bounds in zip(columns, _bounds(model, columns), strict=True):
        numbers = [v for row in recent if isinstance(v := row.get(column.name), int | float)]
        spread = (min(numbers), median(numbers), max(numbers)) if numbers else ()
        edges = proposal.landmarks(bounds, spread[1] if spread else None)
        proposed.append(
            list(column.categories or edges or sorted({float(f"{v:.4g}") for v in spread}))
        )
    return proposed


def proposed_utilities(model: Model) -> list[float]:
    """A grade that is a number stands for itself. Otherwise health falls evenly from 1 to 0."""
    try:
        return [float(grade) for grade in model.grades]
    except ValueError:
        return list(np.linspace(1, 0, len(model.grades)).round(3).tolist())


def drafted(model: Model, changes: Any) -> RuleBase:
    """`changes` has any of the arguments of `Rules.checked`. A category's values are its names."""
    if not isinstance(changes, Mapping) or not set(changes) <= set(_KEYS):
        raise ValidationError(f"Give an object with any of: {', '.join(_KEYS)}.")
    if len(model.grades) > MOST_GRADES:
        raise ValidationError(f"A belief rule base may have {MOST_GRADES} grades.")
    columns = columns_of(model)
    values = changes.get("referential_values") or proposed_values(model, columns)
    if not isinstance(values, list) or len(values) != len(columns):
        raise ValidationError(
            f"Give referential values for each of: {', '.join(model.parameters)}."
        )
    columns, axes = zip(*map(_axis, columns, values), strict=True)  # type: ignore[assignment]
    if problem := size_problem([len(axis) for axis in axes], MOST_RULES):
        raise ValidationError(problem)
    given = {"utilities": proposed_utilities(model), **changes, "referential_values": axes}
    if given.get("beliefs") is None:
        severities = [
            proposal.severities(column.categories or axis, bounds)
            for column, axis, bounds in zip(columns, axes, _bounds(model, columns), strict=True)
        ]
        given["beliefs"] = proposal.proposed_beliefs(severities, len(model.grades))
    try:
        rules = Rules.checked(**given)
    except (TypeError, OverflowError) as error:
        raise ValidationError("Utilities, beliefs and weights must be numbers.") from error
    except ValueError as error:
        raise ValidationError(str(error)) from error
    if len(set(rules.utilities)) != len(model.grades) or len(rules.utilities) != len(model.grades):
        raise ValidationError(f"Give a different utility for each of: {', '.join(model.grades)}.")
    return RuleBase(list(columns), model.grades, rules, [])


def _axis(column: Input, values: Any) -> tuple[Input, list[float]]:
    """A refusal is keyed by the parameter's name."""
    wanted = str if column.categories else int | float
    if not isinstance(values, list) or not all(isinstance(value, wanted) for value in values):
        what = "its categories" if column.categories else "numbers"
        raise ValidationError({column.name: f"{column.label}: give a list of {what}."})
    if column.categories:
        known = {name.casefold(): name for name in column.categories}
        names = dict.fromkeys(str(known.get(name.casefold(), name)) for name in values)
        column, values = replace(column, categories=tuple(names)), list(range(len(names)))
    if problem := axis_problem(np.array(values, dtype=float)):
        raise ValidationError({column.name: f"{column.label}: {problem}"})
    return column, values


def _bounds(model: Model, columns: Sequence[Input]) -> list[list[Bound]]:
    assert model.component_type
    bounds = [bound.plain() for bound in bounds_of_type(model.component_type)]
    names = {bound.parameter.name for bound in bounds}
    families = [catalogue.family(each.name.partition(".")[0], names) for each in columns]
    return [[bound for bound in bounds if bound.parameter.name == name] for name in families]
