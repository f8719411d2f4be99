"""A component's counts per zone, and what could not be evaluated."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from healthapp.fleet.models import Bound, Component, Zone
from healthapp.health.checks import checks_of
from healthapp.recordings.models import Observation

MOST_OBSERVATIONS = 200


@dataclass
class RuleTally:
    rule: str
    bound: Bound | None = None
    evaluated: int = 0
    not_evaluated: int = 0
    reason: str = ""  # the latest
    misfit: str = ""  # why it is for other equipment, which is no gap
    occurrences: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(Zone.values, 0.0))

    @property
    def applies(self) -> bool:
        return bool(self.evaluated or self.not_evaluated or not self.misfit)

    @property
    def zones(self) -> list[tuple[str, int, float]]:
        return [(zone, self.occurrences[zone], self.seconds[zone]) for zone in Zone.values]


def latest_observations(component: Component) -> list[Observation]:
    """As many as a page or a report sums over, newest first."""
    counted = component.observations.filter(counted=True).defer("values", "memory")
    return list(counted.reverse()[:MOST_OBSERVATIONS])


def tally(observations: Iterable[Observation], bounds: Iterable[Bound] = ()) -> list[RuleTally]:
    """Over observations given newest first: each bound, then any other rule not evaluated."""
    tallies = {bound.name: RuleTally(bound.name, bound) for bound in bounds}
    observations = list(observations)
    latest = next((each for each in observations if not each.ground_run), None)
    for observation in observations:
        for check in checks_of(observation):
            # Other rules matter only as they stand now: every history starts without a baseline.
            now = observation is latest or len(observations) == 1
            if check.rule not in tallies and (check.evaluated or not now):
                continue
            counts = tallies.setdefault(check.rule, RuleTally(check.rule))
            counts.occurrences.update(check.occurrences)
            for zone, seconds in check.seconds.items():
                counts.seconds[zone] += seconds
            if check.evaluated:
                counts.evaluated += 1
            elif not (check.fits or observation.ground_run):
                counts.misfit = counts.misfit or check.reason
            elif check.fits and (latest is None or not observation.ground_run):
                counts.not_evaluated += 1
                counts.reason = counts.reason or check.reason
    return list(tallies.values())
