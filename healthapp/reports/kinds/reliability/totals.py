"""Hours and removals of a group of parts, period by period."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np

from healthapp.reports.kinds.reliability.records import Part


@dataclass(frozen=True)
class Totals:
    hours: float = 0.0
    parts: int = 0  # that ran or were removed
    scheduled: int = 0
    unscheduled: int = 0
    failures: int = 0  # confirmed, whatever the part was removed for
    examined: int = 0  # unscheduled removals on which the shop has reported
    no_fault_found: int = 0
    without_hours: int = 0  # unscheduled removals of parts whose hours are not known at all

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


def totals_of(parts: Sequence[Part], edges: Sequence[float]) -> list[Totals]:
    """One for the period from each time to the next."""
    hours = np.array([part.hours(edges) for part in parts])
    removals = [(index, each) for index, part in enumerate(parts) for each in part.removals]
    totals = []
    for run, (start, end) in zip(hours.T, pairwise(edges), strict=True):
        removed = [(index, each) for index, each in removals if start <= each.time < end]
        unscheduled = [(index, each) for index, each in removed if each.scheduled is False]
        totals.append(
            Totals(
                hours=float(run.sum()),
                parts=len({*np.flatnonzero(run).tolist(), *(index for index, _ in removed)}),
                scheduled=sum(bool(each.scheduled) for _, each in removed),
                unscheduled=len(unscheduled),
                failures=sum(bool(each.failed) for _, each in removed),
                examined=sum(each.failed is not None for _, each in unscheduled),
                no_fault_found=sum(each.failed is False for _, each in unscheduled),
                without_hours=sum(not parts[index].lives for index, _ in unscheduled),
            )
        )
    return totals
