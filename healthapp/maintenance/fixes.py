"""Whether the flights since a repair or a replacement show that it held."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from django.db.models import Q

from diagnostics.flight.positions import members
from healthapp.fleet.models import Component
from healthapp.health.checks import checks_of
from healthapp.health.findings import live, parameters_in
from healthapp.health.gathering import CLEARS_AFTER, MOST_CLEAN_FLIGHTS, was_looked_for
from healthapp.health.models import Alert, Finding
from healthapp.maintenance.models import Action
from healthapp.recordings.models import Observation
from healthapp.wording import counted

WORDS = {
    "waiting": "Not checked yet",
    "holding": "Clean so far",
    "held": "Held",
    "came_back": "Came back",
}


@dataclass(frozen=True)
class Fix:
    state: Literal["waiting", "holding", "held", "came_back"]
    sentence: str
    clean_flights: int = 0
    finding: Finding | None = None  # the first on which it came back

    @property
    def label(self) -> str:
        return WORDS[self.state]


def fix_of(action: Action) -> Fix | None:
    """None where nothing was fixed. A flight is clean only if the problem was looked for on it."""
    if action.voided_at or action.kind not in (Action.Kind.REPAIR, Action.Kind.REPLACEMENT):
        return None
    alerts = list(action.alerts.select_related("last_finding__observation"))
    component = _watched(action, alerts)
    after = Q(order__gte=action.time.timestamp())
    if action.after_cycle is not None and component == action.component:
        after |= Q(time=None, cycle__gt=action.after_cycle)
    since = component.observations.filter(after, counted=True).defer("memory")
    next_ones = list(since[:MOST_CLEAN_FLIGHTS])
    captured = {each.source for each in next_ones} == {Observation.Source.CAPTURE}
    noun = "capture" if captured else "flight"
    found = live().filter(observation__in=next_ones).exclude(alert=None, must_repeat=True)
    if again := [each for each in found.reverse() if _same_problem(each, action, alerts)]:
        times = len({each.observation_id for each in again})
        what = "The problem was seen again" if alerts else "There was a finding"
        return Fix("came_back", f"{what} on {counted(times, noun)} since.", 0, again[0])
    flights = [each for each in next_ones if not each.ground_run]
    clean = sum(_looked_for(each, action, alerts) for each in flights)
    if clean:
        more = " or more" * (len(next_ones) == MOST_CLEAN_FLIGHTS)
        state: Literal["held", "holding"] = "held" if clean >= CLEARS_AFTER else "holding"
        return Fix(state, f"Checked and clean on {counted(clean, noun)}{more} since.", clean)
    if flights:
        return Fix(
            "waiting", f"It could not be checked on the {counted(len(flights), noun)} since."
        )
    return Fix("waiting", "No flight or capture has been uploaded since.")


def _watched(action: Action, alerts: Sequence[Alert]) -> Component:
    """The part that is there now, or its carrier where that showed the problem."""
    carriers = [alert.component for alert in alerts if alert.component_id != action.component_id]
    return carriers[0] if carriers else action.replacement or action.component


def _same_problem(finding: Finding, action: Action, alerts: Sequence[Alert]) -> bool:
    about = parameters_in(finding.condition)
    return (
        not (alerts or action.parameters)
        or any(finding.condition == alert.condition for alert in alerts)
        or any(name in about or members(name, about) for name in action.parameters)
    )


def _looked_for(flight: Observation, action: Action, alerts: Sequence[Alert]) -> bool:
    if not alerts:
        columns = {name.partition(".")[0] for name in flight.values}
        recorded = all(name in columns or members(name, columns) for name in action.parameters)
        return recorded and any(check.evaluated for check in checks_of(flight))
    lasts = [alert.last_finding for alert in alerts if alert.last_finding]
    return all(was_looked_for(last, flight) for last in lasts)
