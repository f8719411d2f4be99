"""From a stored file to its outcome: read it, find whose it is, and keep what is new."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
from healthapp.recordings.models import File, RememberedAnswer
from healthapp.recordings.originals import Source, refused, stored
from healthapp.recordings.row_values import Step
from healthapp.recordings.uploads import queue_files

# Reading is slow and holds no lock. It returns the quick step that saves what it read.
Saving = Callable[[], tuple[str, str]]


class _NoLongerWanted(Exception):
    """Its upload was withdrawn or reassigned while it was being read."""


def import_file(run: Run, file: File) -> None:
    with suppress(_NoLongerWanted):
        try:
            _import(run, file)
        except (Question, Unreadable) as error:
            with _saving(run.finish, file):
                _hold(file, error)


def _import(run: Run, file: File) -> None:
    with storage.local_path(file.stored_as) as path:
        if is_archive(path):
            _unpack(run, file, path)
            return
        save = read_captures(file, path) or _read(run, file, path)
    with _saving(run.finish, file):
        _settle(file, *save())


@contextmanager
def _saving(transaction: Step, file: File) -> Iterator[None]:
    """Locks the file, so that withdrawing or reassigning its upload comes before or after."""
    with transaction():
        row = File.objects.select_for_update(no_key=True).filter(pk=file.pk).order_by()
        if list(row.values_list("outcome", "answers")) != [(file.outcome, file.answers)]:
            raise _NoLongerWanted
        yield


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


def _read(run: Run, file: File, path: Path) -> Saving:
    parameters = [parameter.plain() for parameter in Parameter.objects.filter(derivation="")]
    contents = read_file(path, file.name, file.all_answers, questions.remembered, parameters)
    if contents.rows:
        outcome = tables.save_table(file, contents, lambda: _saving(run.commit, file))
        return lambda: outcome
    recordings = logs.prepare(file, contents)
    return lambda: logs.save_logs(file, contents, recordings)


def _unpack(run: Run, archive: File, path: Path) -> None:
    damaged: list[File] = []
    with stored(_entries(run, path, damaged)) as files:
        if not files + damaged:
            raise Unreadable("This zip has no files in it.")
        with _saving(run.finish, archive):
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
