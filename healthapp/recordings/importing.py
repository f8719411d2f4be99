"""From a stored file to its outcome: read it, find whose it is, and keep what is new."""

from collections.abc import Callable
from pathlib import Path

from diagnostics.readers.archives import is_archive, unpack
from diagnostics.readers.files import read_file
from diagnostics.readers.results import Question, Unreadable
from healthapp import storage
from healthapp.fleet.models import Parameter
from healthapp.jobs.running import Run
from healthapp.recordings import logs, questions, tables
from healthapp.recordings.models import File, Upload
from healthapp.recordings.originals import stored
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
                settle(file, *save())
    except Question as question:
        with run.finish():
            settle(file, File.Outcome.NEEDS_INPUT, question.text, question)
    except Unreadable as error:
        with run.finish():
            settle(file, File.Outcome.FAILED, str(error))


def settle(file: File, outcome: str, message: str, question: Question | None = None) -> None:
    if message and file.name not in message:
        message = f"{file.name}: {message}"
    # A file that was withdrawn meanwhile keeps that outcome.
    File.objects.filter(pk=file.pk, upload__withdrawn_at=None).update(
        outcome=outcome, message=message, question=question and questions.as_stored(question)
    )


def _read(file: File, path: Path) -> Saving:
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
    with stored(unpack(path)) as files:
        if not files:
            raise Unreadable("This zip has no files in it.")
        with run.finish():
            for file in files:
                file.answers = archive.answers
            queue_files(archive.upload, files)
            File.objects.filter(pk=archive.pk).update(unpacked=True, outcome=File.Outcome.IMPORTED)
