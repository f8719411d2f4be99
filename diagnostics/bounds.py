"""What a component is judged by: its parameters, and the bounds on them."""

from dataclasses import dataclass, field

from diagnostics.findings import Zone


@dataclass(frozen=True)
class Parameter:
    """A quantity or a category. `cht` also stands for its numbered columns, `cht1` to `cht6`."""

    name: str
    label: str
    unit: str = ""
    categories: tuple[str, ...] = ()
    derivation: str = ""  # a key of `flight.derived.DERIVATIONS`; blank where it is recorded
    sources: tuple[str, ...] = ()  # the parameters that it is derived from


@dataclass(frozen=True)
class Bound:
    """The edges of a parameter's zones, in its unit. A value beyond an edge is in that zone."""

    name: str  # the same across versions, and unique on a component
    parameter: Parameter
    lower: dict[Zone, float] = field(default_factory=dict)
    upper: dict[Zone, float] = field(default_factory=dict)
    category_zones: dict[str, Zone] = field(default_factory=dict)
    condition: str = ""  # such as "airborne and rpm > 1800"; blank for always
    seconds: float = 0.0  # the time in a zone that counts as an occurrence
    deadband: float = 0.0  # how far back inside the edge a value must come to clear
    clear_seconds: float = 0.0  # and for how long


@dataclass(frozen=True)
class Check:
    """Whether one rule could be applied to one flight or row, and what it counted."""

    rule: str
    evaluated: bool
    has_data: bool  # false where the recorder does not have the parameter at all
    reason: str = ""  # why it was not evaluated
    occurrences: dict[Zone, int] = field(default_factory=dict)
    seconds: dict[Zone, float] = field(default_factory=dict)
    applies: bool = True  # false where its condition is known never to have held
    fits: bool = True  # false where it is for other equipment, so that nothing went unchecked
