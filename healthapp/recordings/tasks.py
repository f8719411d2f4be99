from healthapp.jobs.registry import runner
from healthapp.jobs.running import Run
from healthapp.recordings.models import File


def _give_up(message: str, file_id: int) -> None:
    file = File.objects.get(pk=file_id)
    if not file.outcome:
        file.outcome, file.message = File.Outcome.FAILED, f"{file.name}: {message}"
        file.save()


@runner("import_file", on_failure=_give_up)
def import_file(run: Run, file_id: int) -> None:
    from healthapp.recordings import importing

    file = File.objects.select_related("upload__aircraft").get(pk=file_id)
    if file.upload.withdrawn_at:  # perhaps while this file was still arriving
        _give_up("Withdrawn before it was imported.", file_id)
    # A failed file is read again when an admin retries its job.
    elif file.outcome in (File.Outcome.PENDING, File.Outcome.FAILED):
        importing.import_file(run, file)


@runner("analyse_captures", long=True)
def analyse_captures(run: Run, component_id: int) -> None:
    from healthapp.recordings.captures.analysis import analyse_stale

    analyse_stale(run, component_id)
