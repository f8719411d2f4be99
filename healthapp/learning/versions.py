"""Starting and cancelling a new version. Jobs do the work: see `training`."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Max

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.accounts.rights import allows
from healthapp.jobs import queue
from healthapp.jobs.models import Job
from healthapp.learning import archive
from healthapp.learning.definitions import locked
from healthapp.learning.kind import Kind
from healthapp.learning.models import Model, Version

HELD_OUT = 0.25
MOST_HELD_OUT = 0.5
LARGEST_SEED = 2**31 - 1


@transaction.atomic
def train(
    user: User | None,
    model: Model,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    held_out: float = HELD_OUT,
) -> Version:
    """A kind that is written by hand refines the rules of its newest version."""
    model = locked(model)
    check_sampling(seed, held_out)
    parent = newest(model) if model.method.written_by_hand else None
    if model.method.written_by_hand and not (parent and same_frame(parent, model)):
        raise ValidationError("Write the rules first. Training refines them.")
    version = Version(
        model=model,
        origin=Version.Origin.TRAINED,
        parent=parent,
        settings=checked_settings(model.method, settings or {}),
        seed=seed,
        held_out=held_out,
        **model.definition(),
    )
    return start(user, version, "train_model")


def edit(user: User | None, model: Model, changes: Any, parent: Version | None = None) -> Version:
    """A new version from a person's changes to `parent`, or from rules that they wrote."""
    kind = model.method
    if kind.edit_right is None:
        raise ValidationError("This kind of model cannot be edited by hand.")
    if user and not allows(user, kind.edit_right):
        raise PermissionDenied(f"Your role may not {kind.edit_right.value}.")
    version = Version(
        model=model, origin=Version.Origin.EDITED, parent=parent, **model.definition()
    )
    fitted = training = None
    if not kind.written_by_hand:
        if parent is None:
            raise ValidationError("Choose the version to start from.")
        require_ready(parent)
        data = archive.data_of(parent)
        fitted, training = archive.fitted(parent), data.take(data.labelled & ~data.held_out)
        for name in (*parent.definition(), "settings", "seed", "held_out", "data_file"):
            setattr(version, name, getattr(parent, name))
    try:
        state = kind.edit(version, fitted, changes, training)
    except ValueError as error:
        raise ValidationError(str(error)) from error
    version.state_file = archive.store(archive.pack(state))
    return start(user, version, "score_model")


@transaction.atomic
def start(user: User | None, version: Version, job: str) -> Version:
    last = locked(version.model).versions.aggregate(last=Max("number"))["last"]
    version.number, version.created_by = (last or 0) + 1, user
    version.save()
    add_job(version, job)
    audit.record(user, version.origin, version, settings=version.settings, seed=version.seed)
    return version


def add_job(version: Version, name: str, **arguments: Any) -> None:
    job = queue.enqueue(name, user=version.created_by, version_id=version.pk, **arguments)
    version.jobs.add(job)


@transaction.atomic
def cancel(user: User | None, version: Version) -> None:
    if not stop(version.pk, Version.State.CANCELLED, "Cancelled."):
        raise ValidationError("This version is not in training.")
    version.refresh_from_db()
    audit.record(user, "cancelled", version)


def stop(version_id: int, state: str, message: str) -> bool:
    """Ends a version that is still in training, and every job of it."""
    if not in_training(version_id).update(state=state, message=message):
        return False
    for job in Version.objects.get(pk=version_id).jobs.all():
        active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
        queue.abandon(job, active, Job.State.CANCELLED, "Cancelled.")
    return True


def in_training(version_id: int) -> Any:
    """The version's row, for as long as it may be written to."""
    return Version.objects.filter(pk=version_id, state=Version.State.TRAINING)


def newest(model: Model) -> Version | None:
    """The last version that has a state, even while that is still being scored."""
    alive = (Version.State.READY, Version.State.TRAINING)
    return model.versions.filter(state__in=alive).exclude(state_file="").first()


def same_frame(version: Version, model: Model) -> bool:
    return bool(version.parameters == model.parameters and version.grades == model.grades)


def require_ready(version: Version) -> None:
    if version.state != Version.State.READY:
        raise ValidationError(f"Version {version.number} is not ready: it is {version.state}.")


def check_sampling(seed: int, held_out: float) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise ValidationError({"seed": f"Give a whole number from 0 to {LARGEST_SEED:,}."})
    if not 0 <= held_out <= MOST_HELD_OUT:
        raise ValidationError({"held_out": f"Hold out from 0 to {MOST_HELD_OUT:.0%}."})


def checked_settings(kind: Kind, given: Mapping[str, Any]) -> dict[str, Any]:
    """The kind's settings, with its default for each that is not given."""
    fields = kind.settings_form.base_fields
    if unknown := [name for name in given if name not in fields]:
        raise ValidationError(
            {"settings": f"There is no setting {unknown[0]}. Use: {', '.join(fields) or 'none'}."}
        )
    form = kind.settings_form({name: field.initial for name, field in fields.items()} | dict(given))
    if not form.is_valid():
        raise ValidationError(dict(form.errors.as_data()))
    return form.cleaned_data
