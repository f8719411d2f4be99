"""Confirmed failures as labels. A label follows late logs, corrections and voided entries."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import OuterRef, Q, Subquery

from healthapp.accounts.models import User
from healthapp.fleet.models import Component, Installation
from healthapp.maintenance.models import Action, FailureLabel
from healthapp.recordings.labels import label_failure, label_observations
from healthapp.recordings.models import Observation


def follow_failures(user: User | None, component_ids: Collection[int]) -> None:
    _follow_installations(component_ids)
    wanted = _last_before_failures(component_ids)
    given = FailureLabel.objects.filter(component__in=component_ids)
    for label in given.exclude(observation__in=wanted).select_related("observation"):
        with transaction.atomic():
            if label.delete()[0] and label.observation.label == Observation.FAILED:
                label_observations(user, [label.observation], label.earlier_label)
    missing = wanted.keys() - set(given.values_list("observation", flat=True))
    for observation in Observation.objects.filter(pk__in=missing).select_related("component"):
        with transaction.atomic():
            FailureLabel.objects.get_or_create(
                observation=observation,
                defaults={"component": observation.component, "earlier_label": observation.label},
            )
            label_failure(user, observation.component, wanted[observation.pk])


def _follow_installations(component_ids: Collection[int]) -> None:
    """An installation can be corrected on its own page. Its removal then says the same."""
    removals = Action.objects.filter(component__in=component_ids, voided_at=None)
    for action in removals.select_related("ended"):
        if (ended := action.ended) and ended.removed_at:
            said = {
                "time": ended.removed_at,
                "removal": ended.removal,
                "failure_confirmed": ended.failure_confirmed,
            }
            held = {name: getattr(action, name) for name in said}
            if said != held:
                Action.objects.filter(pk=action.pk, **held).update(**said)


def _last_before_failures(component_ids: Collection[int]) -> dict[int, datetime]:
    """Observations' ids, with the time of the failure that followed each."""
    with_data = Component.objects.filter(pk__in=component_ids).exclude(data_date=None)
    confirmed = Q(component__in=with_data, failure_confirmed=True)
    flown = Observation.objects.filter(
        component=OuterRef("component"), counted=True, ground_run=False
    ).reverse()

    def last_before(field: str) -> Subquery:
        dated = Q(time__lte=OuterRef(field)) | Q(time=None, created_at__lte=OuterRef(field))
        return Subquery(flown.filter(dated | Q(time=None, cycle__isnull=False)).values("pk")[:1])

    ended = Installation.objects.filter(confirmed).exclude(removed_at=None)
    never_installed = Action.objects.filter(confirmed, ended=None, voided_at=None)
    pairs = [
        *ended.values_list(last_before("removed_at"), "removed_at"),
        *never_installed.values_list(last_before("time"), "time"),
    ]
    return {observation_id: time for observation_id, time in pairs if observation_id}
