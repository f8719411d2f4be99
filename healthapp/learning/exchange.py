"""A version as one file, to take to another installation. Reading it runs no code."""

from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse

from healthapp.accounts.models import User
from healthapp.fleet import saving
from healthapp.fleet.models import ComponentType
from healthapp.learning import archive, definitions, inputs, versions
from healthapp.learning.data import Data
from healthapp.learning.kind import kinds
from healthapp.learning.models import Definition, Model, Version


def export_version(version: Version) -> bytes:
    """Its definition, settings, state and rows. Scores are worked out afresh on import."""
    versions.require_ready(version)
    return archive.pack(
        {
            "kind": version.model.kind,
            "question": version.model.question,
            "definition": version.definition(),
            "settings": version.settings,
            "seed": version.seed,
            "held_out": version.held_out,
            "state": archive.read(version.state_file),
            "data": archive.read(version.data_file),
        }
    )


def download(version: Version) -> HttpResponse:
    name = f"model-{version.model_id}-version-{version.number}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(export_version(version), "application/zip", headers=headers)


def import_version(
    user: User | None, file: IO[bytes], component_type: ComponentType | None
) -> Version:
    """Adds it to the type's model of the same question and kind, or to a new one. Not approved."""
    content = file.read(archive.MOST_BYTES + 1)
    if len(content) > archive.MOST_BYTES:
        raise ValidationError({"file": f"A model file may have {archive.MOST_BYTES >> 20} MB."})
    try:
        parts = archive.unpack(content)
        archive.unpack(parts["state"])
        _check_units(Data.from_parts(archive.unpack(parts["data"])))
        draft, version = _drafts(parts, component_type)
    except ValidationError as error:
        if "component_type" in getattr(error, "error_dict", ()):
            raise
        raise ValidationError({"file": error.messages}) from error
    except ValueError as error:
        raise ValidationError({"file": str(error)}) from error
    except (KeyError, TypeError, OverflowError) as error:
        raise ValidationError({"file": "This model file is damaged: a part is missing."}) from error
    version.state_file, version.data_file = map(archive.store, (parts["state"], parts["data"]))
    with transaction.atomic():
        alike = Model.objects.filter(component_type=component_type, kind=draft.kind, retired=False)
        same = [model for model in alike if model.topic == draft.topic]
        version.model = same[0] if same else saving.add(user, draft, kind=draft.kind)
        return versions.start(user, version, "score_model")


def _drafts(parts: dict[str, Any], component_type: ComponentType | None) -> tuple[Model, Version]:
    if parts["kind"] not in kinds():
        raise ValueError(f"This version of AeroVitals has no kind of model “{parts['kind']:.40}”.")
    definition = {field.name: parts["definition"][field.name] for field in Definition._meta.fields}
    model = Model(
        component_type=component_type, question=parts["question"], kind=parts["kind"], **definition
    )
    definitions.tidy(model)
    seed, held_out = int(parts["seed"]), float(parts["held_out"])
    versions.check_sampling(seed, held_out)
    settings = parts["settings"] and versions.checked_settings(model.method, parts["settings"])
    return model, Version(
        origin=Version.Origin.IMPORTED,
        settings=settings or {},
        seed=seed,
        held_out=held_out,
        **model.definition(),
    )


def _check_units(data: Data) -> None:
    for theirs, ours in zip(data.inputs, inputs.describe(data.names), strict=True):
        if theirs.unit != ours.unit:
            raise ValueError(
                f"The model takes {theirs.label} in {theirs.unit or 'no unit'}, and here it is "
                f"kept in {ours.unit or 'no unit'}. Train the model again here."
            )
