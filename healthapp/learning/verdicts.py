"""What the approved models make of a component. Only the health stage turns that into findings."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from diagnostics.findings import Finding
from healthapp.fleet.models import Component
from healthapp.learning import answering, gathering
from healthapp.learning.fusion import Opinion, opinions
from healthapp.learning.models import Approval, LabelSource, Model, Verdict
from healthapp.recordings.models import Observation

_BULKY = ("version__details", "version__scores", "version__notes")
_KEY = ("observation", "model")


def judge(component: Component, observations: Sequence[Observation]) -> dict[int, list[Finding]]:
    """The findings for saved observations, by id. One on which no model has an opinion is left out.

    Each is judged by the version that was approved when it arrived, so the answer is the same
    however often it is asked. The verdicts are kept, for `latest`.
    """
    approvals: dict[int, list[Approval]] = {}
    for approval in (
        Approval.objects.filter(model__component_type=component.component_type_id, ended=False)
        .exclude(version__label_source=LabelSource.OWN)
        .select_related("version__model")
        .defer(*_BULKY)
    ):
        approvals.setdefault(approval.model_id, []).append(approval)
    if not approvals:
        return {}
    flights = [each for each in observations if each.counted and not each.ground_run]
    verdicts = [
        verdict
        for newest_first in approvals.values()
        for approval, covered in _coverage(newest_first, flights)
        for verdict in _verdicts(approval, component, covered)
    ]
    _keep(component, observations, verdicts, list(approvals))
    findings: dict[int, list[Finding]] = {}
    for opinion in opinions(verdicts):
        finding = opinion.finding()
        if finding or opinion.decided:
            found = findings.setdefault(opinion.verdicts[0].observation_id, [])
            found += [finding] if finding else []
    return findings


def standing() -> QuerySet[Verdict]:
    """The verdicts of models that are approved now, on observations that still count."""
    return (
        Verdict.objects.filter(model__approved__isnull=False, observation__counted=True)
        .select_related("model", "version", "observation")
        .defer(*_BULKY, "version__inputs", "observation__detail", "observation__memory")
    )


def latest(component: Component) -> list[Opinion]:
    """The last opinion on each question, those that call for attention first. One query."""
    return latest_of([component.pk]).get(component.pk, [])


def latest_of(component_ids: Sequence[int]) -> dict[int, list[Opinion]]:
    found: dict[int, list[Opinion]] = {}
    verdicts = standing().filter(component__in=component_ids, latest=True)
    for opinion in sorted(
        opinions(verdicts), key=lambda each: (each.zone == "safe", each.question)
    ):
        found.setdefault(opinion.verdicts[0].component_id, []).append(opinion)
    return found


def ranking(model: Model) -> QuerySet[Verdict]:
    """Each component's last verdict, the worst first. One that has failed has no life to rank."""
    return (
        standing()
        .filter(model=model, latest=True, component__retired=False)
        .exclude(observation__label=Observation.FAILED)
        .select_related("component__aircraft")
        .order_by("-urgency", "low", "id")
    )


def _coverage(
    newest_first: list[Approval], observations: list[Observation]
) -> Iterator[tuple[Approval, list[Observation]]]:
    for approval in newest_first:
        since = approval.since
        if covered := [each for each in observations if not since or each.created_at >= since]:
            yield approval, covered
        observations = [each for each in observations if since and each.created_at < since]


def _verdicts(
    approval: Approval, component: Component, covered: list[Observation]
) -> list[Verdict]:
    version = approval.version
    rows = [gathering.Row(o.pk, component.pk, o.cycle, o.label, o.values) for o in covered]
    if version.model.method.predicts_life:
        past = gathering.usable().filter(component=component, order__lte=covered[-1].order)
        given = {row.id: row for row in rows}
        rows = [given.get(row.id, row) for row in gathering.rows_of(past)]
    data = gathering.unlabelled_data(rows, answering.inputs_of(version))
    if not len(data):
        return []
    orders = {each.pk: each.order for each in covered}
    verdicts = answering.verdicts_on(version, data, np.isin(data.ids, list(orders)))
    for verdict in verdicts:
        verdict.component, verdict.zone = component, approval.zone
        verdict.order = orders[verdict.observation_id]
    return verdicts


@transaction.atomic
def _keep(
    component: Component,
    observations: Sequence[Observation],
    verdicts: list[Verdict],
    model_ids: list[int],
) -> None:
    fields = [field.name for field in Verdict._meta.fields if field.name not in ("id", *_KEY)]
    Verdict.objects.bulk_create(
        verdicts, batch_size=500, update_conflicts=True, unique_fields=_KEY, update_fields=fields
    )
    own = Verdict.objects.filter(component=component)
    own.filter(latest=True).update(latest=False)
    for model_id in model_ids:
        judged = {each.observation_id for each in verdicts if each.model_id == model_id}
        if passed_over := {each.pk for each in observations} - judged:
            own.filter(model=model_id, observation__in=passed_over).delete()
        last = own.filter(model=model_id, observation__counted=True).values("pk")[:1]
        Verdict.objects.filter(pk__in=last).update(latest=True)
