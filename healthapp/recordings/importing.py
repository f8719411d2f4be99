"""From a stored file to its outcome: read it, find whose it is, and keep what is new."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings

from diagnostics.readers.archives import is_archive, unpack
from diagnostics.readers.files import read_file
from diagnostics.readers.results import Question, Unreadable
from healthapp import storage
from healthapp.fleet.models import Parameter
from healthapp.jobs.running import Run
from healthapp.recordings import logs, questions, tables
from healthapp.recordings.captures.importing import read_captures
from healthapp.recordings.models import File, RememberedAnswer, Upload
from healthapp.recordings.originals import Source, refused, stored
from healthapp.recordings.uploads import queue_files

# Reading is slow and holds no lock. It returns the quick step that saves what it read.
Saving = Callable[[], tuple[str, str]]


def import_file(run: Run, file: File) -> None:
    try:
        with storage.local_path(file.stored_as) as path:
            if is_archive(path):
                _unpack(run, file, path)
                return
            save = _read(file, path)
        with run.finish():
            if _still_wanted(file):
                _settle(file, *save())
    except (Question, Unreadable) as error:
        with run.finish():
            if _still_wanted(file):
                _hold(file, error)


def _hold(file: File, error: Question | Unreadable) -> None:
    question = questions.as_stored(error) if isinstance(error, Question) else None
    _settle(
        file, File.Outcome.NEEDS_INPUT if question else File.Outcome.FAILED, str(error), question
    )
    # A reply that did not work for its own file is no guide to others.
    given = RememberedAnswer.objects.filter(file=file)
    (given.filter(key=question["key"]) if question else given).delete()


def _settle(file: File, outcome: str, message: str, question: dict[str, Any] | None = None) -> None:
    File.objects.filter(pk=file.pk).update(
        outcome=outcome, message=message and f"{file.name}: {message}", question=question
    )


def _read(file: File, path: Path) -> Saving:
    if save := read_captures(file, path):
        return save
    parameters = [parameter.plain() for parameter in Parameter.objects.filter(derivation="")]
    contents = read_file(path, file.name, file.all_answers, questions.remembered, parameters)
    if contents.rows:
        return lambda: tables.save_table(file, contents)
    recordings = logs.prepare(file, contents)
    return lambda: logs.save_logs(file, contents, recordings)


def _still_wanted(file: File) -> bool:
    """Locks the file, so that withdrawing or reassigning its upload comes before or after."""
    now = File.objects.select_for_update(no_key=True).values("answers").get(pk=file.pk)
    withdrawn = Upload.objects.filter(pk=file.upload_id).exclude(withdrawn_at=None).exists()
    return not withdrawn and now["answers"] == file.answers


def _unpack(run: Run, archive: File, path: Path) -> None:
    damaged: list[File] = []
    with stored(_entries(run, path, damaged)) as files:
        if not files + damaged:
            raise Unreadable("This zip has no files in it.")
        with run.finish():
            if _still_wanted(archive):
                for file in files:
                    file.answers = archive.answers
                queue_files(archive.upload, files + damaged)
                archive.unpacked, archive.outcome = True, File.Outcome.IMPORTED
                archive.save()


def _entries(run: Run, path: Path, damaged: list[File]) -> Iterator[Source]:
    for name, stream in unpack(path):
        run.progress(0)
        with TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as copy:
            try:
                shutil.copyfileobj(stream, copy)
            except Unreadable as error:
                damaged.append(refused(name, str(error)))
            else:
                yield name, copy
