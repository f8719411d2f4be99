from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error as DatabaseError

from healthapp.fleet.models import Component
from healthapp.fleet.reassessment import replay_component
from healthapp.jobs.models import Job
from healthapp.jobs.registry import runner
from healthapp.jobs.running import Refused, Run
from healthapp.learning import versions
from healthapp.learning.models import Version

_COMPONENTS_PER_COMMIT = 200


def _failed(message: str, version_id: int, **arguments: Any) -> None:
    failed = Version.objects.filter(pk=version_id, jobs__state=Job.State.FAILED).exists()
    versions.stop(version_id, Version.State.FAILED if failed else Version.State.CANCELLED, message)


@contextmanager
def _in_training(version_id: int) -> Iterator[Version]:
    version = versions.in_training(version_id).select_related("model").first()
    if version is None:
        raise Refused("This version is no longer in training. Train a new one.")
    try:
        yield version
    except (DatabaseError, OSError):
        raise
    except Exception as error:
        if version.origin == Version.Origin.IMPORTED:
            raise Refused(f"The model in this file is damaged: {error!s:.200}") from error
        if isinstance(error, ValueError):
            raise Refused(str(error)) from error
        raise


@runner("train_model", long=True, on_failure=_failed)
def train_model(run: Run, version_id: int) -> None:
    from healthapp.learning import training

    with _in_training(version_id) as version:
        training.train(run, version)


@runner("train_model_part", long=True, on_failure=_failed)
def train_model_part(run: Run, version_id: int, part: int) -> None:
    from healthapp.learning import training

    with _in_training(version_id) as version:
        training.train_part(run, version, part)


@runner("score_model", long=True, on_failure=_failed)
def score_model(run: Run, version_id: int) -> None:
    from healthapp.learning import training

    with _in_training(version_id) as version:
        training.score(run, version)


@runner("judge_again")
def judge_again(run: Run, type_id: int, retired_too: bool = True) -> None:
    """Has the components of a type replayed, which asks the models again."""
    components = Component.objects.filter(component_type=type_id)
    if not retired_too:
        components = components.filter(retired=False)
    ids = list(components.values_list("pk", flat=True))
    for start in range(0, len(ids), _COMPONENTS_PER_COMMIT):
        with run.commit():
            for component_id in ids[start : start + _COMPONENTS_PER_COMMIT]:
                replay_component(component_id)
        run.progress(start / len(ids))
