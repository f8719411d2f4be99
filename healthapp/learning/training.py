"""The steps by which a version becomes ready: gather, hold out, fit, score."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from diagnostics.progress import stage
from healthapp.jobs.running import Run
from healthapp.learning import archive, checks, holdout, scoring, versions
from healthapp.learning.data import Data, Mask
from healthapp.learning.kind import State
from healthapp.learning.models import LabelSource, Version

_GATHERED, _FITTED = 0.05, 0.9
_FOLDS = 5


def train(run: Run, version: Version) -> None:
    run.progress(0, "Gathering the rows")
    data = _gathered(version)
    parts = version.model.method.parts(version)
    if parts == 1:
        _finish(run, version, data, _fit(run, version, data, 0))
        return
    with run.finish(f"Handed to {parts} jobs."):
        versions.in_training(version.pk).update(data_file=version.data_file)
        for part in range(parts):
            versions.add_job(version, "train_model_part", part=part)


def train_part(run: Run, version: Version, part: int) -> None:
    name = archive.store(archive.pack(_fit(run, version, archive.data_of(version), part)))
    with run.finish():
        row = versions.in_training(version.pk)
        # Under the lock exactly one part sees that it is the last.
        for done in row.select_for_update(no_key=True).values_list("part_files", flat=True):
            row.update(part_files=done | {str(part): name})
            if len(done) + 1 == version.model.method.parts(version):
                versions.add_job(version, "score_model")


def score(run: Run, version: Version) -> None:
    """For a version whose state came from its parts, from a person or from a file."""
    if version.part_files:
        names = [version.part_files[str(part)] for part in range(len(version.part_files))]
        state = version.model.method.join([archive.unpack(archive.read(name)) for name in names])
    else:
        state = archive.state_of(version)
    data = archive.data_of(version) if version.data_file else _gathered(version)
    _finish(run, version, data, state)


def _gathered(version: Version) -> Data:
    seen: set[int] = set()
    if approved := version.model.approved:
        theirs = archive.data_of(approved)
        seen = set(theirs.groups[theirs.labelled & ~theirs.held_out].tolist())
    kind = version.model.method
    noun = "records" if version.label_source == LabelSource.OWN else "components"
    data = kind.gather(version)
    few = data.labelled.sum() < holdout.ENOUGH_TO_HOLD_OUT
    if few and kind.cross_validates and version.held_out:
        data = replace(data, split=holdout.TOO_FEW)
    else:
        data = holdout.hold_out(data, version.held_out, version.seed, seen, noun)
    if not kind.takes_unlabelled:
        data = data.take(data.labelled)
    data = replace(data, inputs=checks.with_ranges(data.take(~data.held_out)))
    version.data_file = archive.store(archive.pack(data.to_parts()))
    return data


def _fit(run: Run, version: Version, data: Data, part: int) -> State:
    run.progress(_GATHERED, "Learning")
    progress = stage(run.progress, _GATHERED, _FITTED)
    return version.model.method.fit(data.take(~data.held_out), version, progress, part)


def _finish(run: Run, version: Version, data: Data, state: State) -> None:
    run.progress(_FITTED, "Scoring")
    kind, content = version.model.method, archive.pack(state)
    fitted = kind.load(archive.unpack(content))  # what is scored is what was stored
    data = replace(data, inputs=kind.trusted_inputs(fitted, data.inputs))
    training, held_out = data.take(~data.held_out), data.take(data.held_out)
    # Rules that were edited or imported cannot be made again without some of the rows.
    repeatable = version.origin == Version.Origin.TRAINED and data.split == holdout.TOO_FEW
    tests = list(_cross_trained(run, version, data)) if repeatable else [(fitted, data.held_out)]
    scores = scoring.score(version, data, tests)
    result = {
        "data_file": version.data_file,
        "state_file": version.state_file or archive.store(content),
        "inputs": [asdict(each) for each in data.inputs],
        "simulated": bool(data.simulated),
        "notes": [*data.notes, *_cautions(version, scores)],
        "scores": _strict(scores),
        "reliability": scores["contenders"][0].get("reliability") if scores["contenders"] else None,
        "details": _strict(kind.details(fitted, training, held_out)),
    }
    with run.finish():
        versions.in_training(version.pk).update(state=Version.State.READY, part_files={}, **result)
        for name in version.part_files.values():
            transaction.on_commit(lambda name=name: default_storage.delete(name))  # type: ignore[misc]


def _cross_trained(run: Run, version: Version, data: Data) -> Iterator[tuple[Any, Mask]]:
    """For each fold, a model that learned from the other rows."""
    kind, progress = version.model.method, stage(run.progress, _FITTED, _FITTED)
    for rows in holdout.folds(data, _FOLDS):
        with suppress(ValueError):  # the other rows are too few, or all alike
            yield kind.load(kind.fit(data.take(~rows), version, progress, 0)), rows


def _cautions(version: Version, scores: dict[str, Any]) -> list[str]:
    cautions = []
    if version.origin == Version.Origin.IMPORTED:
        cautions.append("Imported: its scores are from the rows that came with it, not from yours.")
    if not scores["contenders"]:
        return cautions
    ours, baseline = scores["contenders"][:2]
    if ours["rows"] < 30:
        cautions.append(f"The score rests on only {ours['rows']} rows, so it is a rough guide.")
    if (version.attention or version.model.method.predicts_life) and not ours["faults"]:
        cautions.append("No held-out row is a fault, so missed faults could not be measured.")
    if version.attention and not ours["healthy"]:
        cautions.append("Every held-out row is a fault, so false alarms could not be measured.")
    luck = max(0.05, ours["rows"] ** -0.5)  # two standard errors of a share, at their largest
    if ours.get("accuracy", 1) < baseline.get("accuracy", 0) - luck:
        untrained = version.model.method.written_by_hand and not version.parent_id
        advice = "Training may improve these rules." if untrained else "Try another method."
        cautions.append(f"The plain baseline is right clearly more often. {advice}")
    return cautions


def _strict(value: Any) -> Any:
    """Plain JSON that any database takes: arrays as lists, and NaN as null."""
    text = json.dumps(value, default=lambda array: array.tolist())
    return json.loads(text, parse_constant=lambda constant: None)
