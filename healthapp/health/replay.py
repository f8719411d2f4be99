"""Judges a component's observations in order, from wherever its past changed."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import connection
from django.db.models import F

from diagnostics.findings import Finding
from diagnostics.flight.rows import assess_row
from diagnostics.history.assessment import assess_history
from diagnostics.history.echoes import news
from diagnostics.history.points import WINDOW, Point
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.component_types import parameters_of
from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import lock_component
from healthapp.health import findings
from healthapp.health.checks import stored_check
from healthapp.health.gathering import gather_alerts
from healthapp.health.landings import recordings_of_landings
from healthapp.health.points import as_point, resets_of
from healthapp.health.snapshots import latest_snapshot
from healthapp.health.status import refresh_component
from healthapp.jobs.running import Run
from healthapp.learning import verdicts
from healthapp.recordings import simulated
from healthapp.recordings.models import Observation

BATCH = 400


@dataclass
class _Verdict:
    findings: list[Finding]
    checks: list[dict[str, Any]]
    stored: tuple[Any, ...] = ()  # the observation's checks, flagged and memory, if they changed


def replay(run: Run, component_id: int) -> None:
    row = Component.objects.filter(pk=component_id)
    with run.commit():
        row.update(changed_from=None)
    component = row.select_related("component_type").get()
    since = component.assess_from
    if since is None:
        return
    judge = _Judge(component, since)
    for batch, share_done in _batches(component, since):
        judged = judge.assess(batch)
        with run.commit():
            _save(component, judge, judged)
        if share_done < 1:
            run.progress(share_done)
    with run.finish():
        lock_component(component)
        findings.supersede_orphans(component, since)
        gather_alerts(component, since)
        refresh_component(component)
        simulated.follow_data(component, since)
        # What changed meanwhile, and only that, is left for the job that is queued.
        row.update(assess_from=F("changed_from"))


def _batches(component: Component, since: float) -> Iterator[tuple[list[Observation], float]]:
    later = component.observations.filter(counted=True, order__gte=since)
    ids = list(later.values_list("pk", flat=True))
    for start in range(0, len(ids) or 1, BATCH):  # even with none, the latest verdict may move back
        batch = Observation.objects.filter(pk__in=ids[start : start + BATCH])
        yield list(batch), (start + BATCH) / max(len(ids), 1)


class _Judge:
    def __init__(self, component: Component, since: float) -> None:
        self.component, self.since = component, since
        self.bound_rows = bounds_of(component)
        self.bounds = [bound.plain() for bound in self.bound_rows]
        self.parameters = [each.plain() for each in parameters_of(component.component_type_id)]
        self.landings = recordings_of_landings([component.pk])
        self.earlier: dict[str, list[Point]] = {}

    def assess(self, batch: Sequence[Observation]) -> dict[Observation, _Verdict]:
        judged = {observation: self._by_itself(observation) for observation in batch}
        # Logs, tables and captures name their values differently, so each has its own history.
        for source in dict.fromkeys(observation.source for observation in batch):
            self._compare({each: judged[each] for each in batch if each.source == source}, source)
        by_models = verdicts.judge(self.component, batch)
        for observation, verdict in judged.items():
            verdict.findings += by_models.get(observation.pk, [])
        return judged

    def _by_itself(self, observation: Observation) -> _Verdict:
        """A log met its bounds when its samples were read. Any other row meets them here."""
        own = [findings.from_stored(each) for each in observation.detail.get("findings", [])]
        if observation.source == Observation.Source.LOG:
            return _Verdict(own, [])
        landed = observation.recording_id in self.landings
        found, checks = assess_row(observation.values, self.parameters, self.bounds, landed)
        return _Verdict(own + found, [stored_check(check) for check in checks])

    def _compare(self, judged: dict[Observation, _Verdict], source: str) -> None:
        earlier = self.earlier.get(source) or self._window(source)
        points = [
            replace(
                as_point(observation),
                flagged=frozenset(name for each in verdict.findings for name in each.parameters),
                memory={},
            )
            for observation, verdict in judged.items()
        ]
        compared = assess_history(
            earlier,
            points,
            self.parameters,
            self.bounds,
            resets_of(self.component),
            latest_snapshot(self.component.component_type_id),
        )
        for (observation, verdict), result in zip(judged.items(), compared, strict=True):
            verdict.findings += news(verdict.findings, result.findings)
            verdict.checks += [stored_check(each) for each in result.checks if not each.evaluated]
            now = verdict.checks, sorted(result.flagged), result.memory
            if now != (observation.checks, observation.flagged, observation.memory):
                verdict.stored = now
        done = [
            replace(point, flagged=result.flagged, memory=result.memory)
            for point, result in zip(points, compared, strict=True)
        ]
        self.earlier[source] = [*earlier, *done][-WINDOW:]

    def _window(self, source: str) -> list[Point]:
        before = self.component.observations.filter(
            counted=True, source=source, order__lt=self.since
        )
        return [as_point(each) for each in before.defer("checks").reverse()[:WINDOW]][::-1]


def _save(component: Component, judge: _Judge, judged: dict[Observation, _Verdict]) -> None:
    _store({each.pk: verdict.stored for each, verdict in judged.items() if verdict.stored})
    found = {observation: verdict.findings for observation, verdict in judged.items()}
    findings.reconcile(component, found, judge.bound_rows)


def _store(rows: dict[int, tuple[Any, ...]]) -> None:
    """Building a query for each row would take a quarter of a long table's assessment."""
    table = Observation._meta.db_table
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {table} SET checks = %s, flagged = %s, memory = %s WHERE id = %s",
            [(*map(json.dumps, values), pk) for pk, values in rows.items()],
        )
