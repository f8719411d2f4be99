"""Which version of a model is in use, and on which observations."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Component
from healthapp.jobs.models import Job
from healthapp.jobs.queue import enqueue
from healthapp.learning.definitions import locked
from healthapp.learning.failures import retire_failed
from healthapp.learning.models import MODEL_ZONES, Approval, LabelSource, Model, Version
from healthapp.learning.versions import require_ready

_JOB_KEY = "models:"


@transaction.atomic
def approve(
    user: User | None, version: Version, zone: str = "notify", earlier: bool = False
) -> None:
    """From now on it judges new observations. To go back, approve an earlier version."""
    model = locked(version.model)
    version.refresh_from_db()
    require_ready(version)
    if zone not in dict(MODEL_ZONES):
        raise ValidationError({"zone": "A model may raise notify or alarm, and never a red line."})
    audit.record(user, "approved", version, zone=zone, instead_of=model.approved)
    Approval.objects.create(
        model=model, version=version, zone=zone, since=timezone.now(), user=user
    )
    Model.objects.filter(pk=model.pk).update(approved=version, zone=zone)
    if model.component_type and model.batch and model.label_source == LabelSource.FAILURES:
        retire_failed(user, model.component_type, model.batch)
    if earlier:
        judge_earlier(user, model)
    version.model.refresh_from_db()


@transaction.atomic
def judge_earlier(user: User | None, model: Model) -> None:
    """Has the approved version judge the past of the components in use, in place of others."""
    current = _approved(model).approvals.all()[0]
    model.approvals.exclude(pk=current.pk).update(ended=True)
    model.approvals.filter(pk=current.pk).update(since=None)
    audit.record(user, "had earlier observations judged by", current.version)
    _judge_again(user, model, retired_too=False)


@transaction.atomic
def withdraw(user: User | None, model: Model) -> None:
    """Its findings are superseded. An alarm that it raised stays open until a person closes it."""
    audit.record(user, "withdrew", model, version=_approved(model).approved)
    model.approvals.update(ended=True)
    model.verdicts.all().delete()
    Model.objects.filter(pk=model.pk).update(approved=None, zone="")
    _judge_again(user, model, retired_too=True)
    model.refresh_from_db()


def with_judging(models: QuerySet[Model]) -> QuerySet[Model]:
    """Adds `judging`: whether verdicts on the components of its type are still to come."""
    type_id = OuterRef("component_type")
    key = Concat(Value(_JOB_KEY), Cast(type_id, CharField()))
    asked = Job.objects.filter(key=key, state__in=Job.ACTIVE)
    marked = Component.objects.filter(component_type=type_id, assess_from__isnull=False)
    return models.annotate(judging=Exists(asked) | Exists(marked))


def _approved(model: Model) -> Model:
    current = locked(model)
    if current.approved_id is None:
        raise ValidationError("No version of this model is approved.")
    return current


def _judge_again(user: User | None, model: Model, retired_too: bool) -> None:
    if model.label_source != LabelSource.OWN:
        type_id = model.component_type_id
        enqueue(
            "judge_again",
            key=f"{_JOB_KEY}{type_id}",
            user=user,
            type_id=type_id,
            retired_too=retired_too,
        )
