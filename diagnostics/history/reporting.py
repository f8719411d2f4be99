"""Turns the series that have departed into a few findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from diagnostics.bounds import Bound
from diagnostics.findings import Finding
from diagnostics.history import messages, outlook
from diagnostics.history.messages import Change
from diagnostics.history.past import Comparison, Past
from diagnostics.history.points import FEWEST, SETTLED
from diagnostics.history.readings import Reading
from diagnostics.history.robust import Array, Mask
from diagnostics.history.trend import course

# A table's columns move together when an engine wears. More than this many are one fault.
MOST_SEPARATE = 2


@dataclass(frozen=True)
class Departures:
    now: Comparison
    judged: Mask
    deviating: Mask
    moved: Array  # by a trend; 0 where there is none
    levels: Array  # packed, with the new point's last
    noise: Array

    @property
    def places(self) -> list[int]:
        return list((self.deviating | (self.moved != 0)).nonzero()[0].tolist())


class Reporter:
    """Writes one point's findings, and notes in its memory what has departed and since when."""

    def __init__(
        self, found: Departures, reading: Reading, past: Past, memory: dict[str, Any]
    ) -> None:
        self.found, self.point, self.past, self.memory = found, reading.point, past, memory
        self.deviations = past.series.names_of(found.deviating)
        self.since: dict[str, str] = {}

    def findings(self, bounds: Sequence[Bound]) -> list[Finding]:
        found, now = self.found, self.found.now
        self._carry_over()
        findings = []
        if self.deviations or found.moved.any():
            shifts = self._changes(np.where(found.deviating, now.shift, 0))
            moves = self._changes(found.moved)
            for change in moves:
                name = change.series.name
                self.since[name] = self.past.memory.get("trends", {}).get(name, "")
            leading, rest = self._split(shifts, bounds)
            findings += _with_others([self._deviation(change) for change in leading], rest)
            leading, rest = self._split(moves, bounds)
            told = [self._trend(change, bounds) for change in leading]
            findings += _with_others([finding for finding in told if finding], rest)
        notes = {"deviations": sorted(self.deviations), "trends": self.since}
        self.memory |= {key: value for key, value in notes.items() if value}
        return findings

    def _carry_over(self) -> None:
        """A point that cannot tell, such as a ground run, does not end a fault."""
        last, series = self.past.memory, self.past.series
        if "trends" not in last and "deviations" not in last:
            return
        self.memory["reported"] = last.get("reported", [])
        unknown = set(series.names_of(~self.found.judged & (self.past.since_service > 0)))
        self.deviations += unknown.intersection(last.get("deviations", ()))
        self.since |= {name: day for name, day in last.get("trends", {}).items() if name in unknown}

    def _changes(self, sizes: Array) -> list[Change]:
        """The clearest first."""
        now, places = self.found.now, sizes.nonzero()[0]
        places = places[np.argsort(-np.abs(sizes[places]) / now.allowed[places], kind="stable")]
        each = zip(places.tolist(), sizes[places].tolist(), now.floor[places].tolist(), strict=True)
        return [Change(self.past.series[place], size, floor) for place, size, floor in each]

    def _split(
        self, changes: list[Change], bounds: Sequence[Bound]
    ) -> tuple[list[Change], list[Change]]:
        """Those that get a finding of their own, and those that are named in another's.

        One that has been reported goes on being reported, so that its alert stays the same one.
        """
        reported = set(self.memory.get("reported", ()))
        leading = [
            change
            for change in changes
            if len(changes) <= MOST_SEPARATE
            or change.series.name in reported
            or change.series.source != "value"
            or outlook.bounds_ahead(change.series, change.size > 0, bounds)
        ] or changes[:1]
        names = {change.series.name for change in leading}
        self.memory["reported"] = sorted(reported | names)
        return leading, [change for change in changes if change.series.name not in names]

    def _deviation(self, change: Change) -> Finding:
        now, place = self.found.now, self.past.series.place[change.series.name]
        offset, seconds, allowed = (
            float(np.broadcast_to(each, now.shift.shape)[place])
            for each in (now.offset, now.seconds, now.allowed)
        )
        breaking_in = bool(self.past.breaking_in(self.memory)[place])
        finding = messages.deviation(change, self.point, allowed, (offset, seconds), breaking_in)
        if not change.series.has_floor and self.past.unflagged[:, place].sum() < SETTLED:
            return replace(finding, must_repeat=True)
        return finding

    def _trend(self, change: Change, bounds: Sequence[Bound]) -> Finding | None:
        name, past = change.series.name, self.past
        place = past.series.place[name]
        levels = self.found.levels[:, place]
        path = course(levels[levels == levels], change.size, float(self.found.noise[place]))
        known = past.levels[:, place] == past.levels[:, place]
        ages = (known.nonzero()[0] - len(known)).tolist()
        if not self.since[name]:
            first = past.readings[ages[1 - path.points]]
            self.since[name] = messages.when(first.point, first.number)
        if (
            path.shape == "step"
            and name in self.deviations
            and change.series.is_among(self.point.flagged)
        ):
            return None  # a limit and a deviation have said it already
        ahead = ""
        if path.shape == "drift":
            latest = [*(past.readings[age].point for age in ages[1 - FEWEST :]), self.point]
            if edge := outlook.next_edge(change.series, change.size > 0, bounds, latest):
                ahead = messages.outlook(path, *edge, self.point)
        return messages.trend(change, self.point, path, self.since[name], ahead)


def _with_others(findings: list[Finding], rest: Sequence[Change]) -> list[Finding]:
    if rest and findings:
        findings[0] = replace(findings[0], message=findings[0].message + messages.others(rest))
    return findings
