"""Files on disk, taken through the same services as an upload."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Max

from diagnostics.readers.archives import is_archive, unpack
from diagnostics.readers.captures.reading import read_signals
from diagnostics.readers.files import read_file
from diagnostics.readers.results import Contents, Question, Unreadable
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.models import Aircraft, Component
from healthapp.fleet.templates import find_template, template_for
from healthapp.health.status import refresh_component
from healthapp.jobs.models import Job
from healthapp.jobs.running import run_pending
from healthapp.recordings.captures.bearings import TEMPLATE, describe_bearing
from healthapp.recordings.models import File, Upload
from healthapp.recordings.originals import refused
from healthapp.recordings.questions import answer
from healthapp.recordings.uploads import add_files, queue_files


@dataclass(frozen=True)
class Assessed:
    aircraft: Aircraft
    components: list[Component]


def assess(
    paths: Sequence[Path],
    template: str,
    answers: dict[str, Any],
    accept_proposal: bool,
    bearing: dict[str, float] | None = None,
) -> Assessed:
    files = list(_files(paths))
    first = next(_contents([path for _, path in files], answers, accept_proposal), None)
    blueprint = find_template(template or _template(first))
    aircraft = add_aircraft(None, (first and first.registration[:20]) or "Aircraft", blueprint.name)
    # These files are one aircraft's, or one part's, whatever their recorders say.
    part = None if blueprint.aircraft else aircraft.components.first()
    if bearing:
        describe_bearing(None, part or aircraft.components.all()[0], **bearing)
    owner = {"component": part.pk} if part else {}
    upload = Upload.objects.create(
        aircraft=aircraft,
        template=blueprint.name,
        answers={"aircraft": aircraft.pk, **owner, **answers},
    )
    for name, path in files:
        _send(upload, name, path)
    run_pending()
    if accept_proposal:
        _accept_proposals(upload)
    if failed := Job.objects.filter(state=Job.State.FAILED).exclude(name="import_file").first():
        raise ValidationError(failed.message)

    as_of = Component.objects.aggregate(last=Max("data_date"))["last"]
    for component in Component.objects.all():
        refresh_component(component, as_of)
    aircraft.refresh_from_db()
    shown = Component.objects.all()
    if part and shown.exclude(data_date=None).exists():  # a table may have brought its own units
        shown = shown.exclude(data_date=None)
    return Assessed(aircraft, list(shown))


def _files(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else []
        shown = [
            each
            for each in inside
            if each.is_file() and not any(p.startswith(".") for p in each.relative_to(path).parts)
        ]
        yield from ((each.name, each) for each in shown or [path])


def _send(upload: Upload, name: str, path: Path) -> None:
    try:
        stream = path.open("rb")
    except OSError as error:
        cause = "This folder has no files" if path.is_dir() else error.strerror
        queue_files(upload, [refused(name, f"{cause}.")])
        return
    with stream:
        add_files(None, upload, [(name, stream)])


def _accept_proposals(upload: Upload) -> None:
    for file in list(upload.files.filter(outcome=File.Outcome.NEEDS_INPUT)):
        file.refresh_from_db()  # an earlier reply may have answered it too
        if file.question and file.question["proposal"]:
            answer(None, file, file.question["proposal"])
            run_pending()


def _template(contents: Contents | None) -> str:
    if contents is None:
        return "piston"
    columns = [name for session in contents.sessions for name in session.samples.columns]
    columns += {name for row in contents.rows for name in row.values}
    return contents.template or template_for(contents.airframe, columns)


def _contents(paths: Iterable[Path], answers: dict[str, Any], accept: bool) -> Iterator[Contents]:
    """What each readable file holds. The import gives the reason for any other."""
    for path in paths:
        with suppress(OSError, Unreadable, Question):
            if is_archive(path):
                yield from _contents(_entries(path), answers, accept)
            else:
                yield _read(path, answers, accept)


def _entries(archive: Path) -> Iterator[Path]:
    for name, stream in unpack(archive):
        with tempfile.NamedTemporaryFile(suffix=Path(name).suffix) as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            yield Path(copy.name)


def _read(path: Path, answers: dict[str, Any], accept: bool) -> Contents:
    if signals := read_signals(path, path.name):
        return Contents(signals.format, template=TEMPLATE)
    try:
        return read_file(path, path.name, answers)
    except Question as question:
        if not (accept and question.proposal):
            raise
        return read_file(path, path.name, answers | {question.key: question.proposal})
