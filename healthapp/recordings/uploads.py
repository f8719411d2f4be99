"""Accepting files, and telling how far an upload has got."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.templates import find_template
from healthapp.jobs.queue import enqueue
from healthapp.recordings.models import File, Recording, Upload
from healthapp.recordings.originals import Source, stored
from healthapp.recordings.unassessed import observations_to_judge, recordings_to_assess

MAX_FILES_PER_UPLOAD = 20_000


def start_upload(user: User | None, sources: Sequence[Source], **about: Any) -> Upload:
    """Returns once the files are safely stored. `about` holds the fields of `Upload`."""
    upload = Upload(user=user, **about)
    upload.full_clean(exclude=["user"])
    if upload.template:
        find_template(upload.template)
    for field in ("aircraft", "component"):
        if (target := getattr(upload, field)) and target.retired:
            raise ValidationError({field: f"{target} is retired."})
    if not isinstance(upload.answers, dict):
        raise ValidationError({"answers": "Give each answer under its question's key."})
    _accept(user, upload, sources)
    return upload


def add_files(user: User | None, upload: Upload, sources: Sequence[Source]) -> None:
    """A large card arrives in several batches."""
    if upload.withdrawn_at:
        raise ValidationError("This upload was withdrawn.")
    _accept(user, upload, sources)


def _accept(user: User | None, upload: Upload, sources: Sequence[Source]) -> None:
    if not sources:
        raise ValidationError({"file": "Choose at least one file."})
    if len(sources) + (upload.files.count() if upload.pk else 0) > MAX_FILES_PER_UPLOAD:
        raise ValidationError({"file": f"An upload takes at most {MAX_FILES_PER_UPLOAD:,} files."})
    with stored(sources) as files, transaction.atomic():
        if upload.pk is None:
            upload.save()
        queue_files(upload, files)
        audit.record(user, "uploaded", upload, files=len(sources))


def queue_files(upload: Upload, files: Iterable[File]) -> None:
    for file in files:
        file.upload = upload
        file.save()
        if not file.outcome:
            queue_import(file.pk)


def queue_import(file_id: int) -> None:
    enqueue("import_file", key=f"file:{file_id}", file_id=file_id)


def visible_files() -> QuerySet[File]:
    """A zip is shown as its entries."""
    return File.objects.filter(unpacked=False)


def with_state(uploads: QuerySet[Upload]) -> QuerySet[Upload]:
    """Adds `state`: queued, running, needs_input, or done, which includes the assessment.

    Also adds `holds_simulated`.
    """
    files = visible_files().filter(upload=OuterRef("pk"))
    kept = [File.Outcome.IMPORTED, File.Outcome.DUPLICATE]
    unassessed = recordings_to_assess().filter(file__upload=OuterRef("pk"), file__outcome__in=kept)
    replaying = observations_to_judge().filter(
        recording__file__upload=OuterRef("pk"), recording__file__outcome__in=kept
    )
    simulated = Recording.objects.filter(file__upload=OuterRef("pk"), simulated=True)
    return uploads.annotate(
        state=Case(
            When(~Exists(files.exclude(outcome="")), then=Value("queued")),
            When(Exists(files.filter(outcome="")), then=Value("running")),
            When(Exists(unassessed), then=Value("running")),
            When(Exists(replaying), then=Value("running")),
            When(Exists(files.filter(outcome="needs_input")), then=Value("needs_input")),
            default=Value("done"),
        ),
        holds_simulated=Q(simulated=True) | Q(Exists(simulated)),
    )


def with_counts(uploads: QuerySet[Upload]) -> QuerySet[Upload]:
    """Adds `file_count` and `first_file`."""
    files = visible_files().filter(upload=OuterRef("pk"))
    counted = files.order_by().values("upload").annotate(count=Count("pk")).values("count")
    return uploads.annotate(
        file_count=Subquery(counted), first_file=Subquery(files.values("name")[:1])
    )
