"""Observations and baseline resets, as the history methods take them."""

from typing import Literal, cast

from diagnostics.history.points import Point, Reset
from healthapp.fleet.models import Component
from healthapp.recordings.models import Observation


def as_point(observation: Observation) -> Point:
    kind: Literal["flight", "ground_run", "row"] = "row"
    if observation.source == Observation.Source.LOG:
        kind = "ground_run" if observation.ground_run else "flight"
    return Point(
        time=observation.time,
        cycle=observation.cycle,
        hours=observation.hours,
        values=observation.values,
        profile=observation.detail.get("profile", {}),
        flagged=frozenset(observation.flagged),
        kind=kind,
        memory=observation.memory,
    )


def resets_of(component: Component) -> list[Reset]:
    return [
        Reset(
            time=reset.time,
            cycle=reset.cycle,
            kind=cast(Literal["replacement", "repair", "accepted"], reset.kind),
            break_in_hours=component.component_type.break_in_hours,
            parameters=tuple(reset.parameters),
        )
        for reset in component.resets.all()
    ]
