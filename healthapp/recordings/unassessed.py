"""Files that wait for their assessment, and what they say once it has failed."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from healthapp.recordings.models import File, Observation, Recording

# The sentence also says which outcome to give back, when a later job succeeds.
_SENTENCES = {
    File.Outcome.IMPORTED: "It was imported, but its assessment stopped.",
    File.Outcome.DUPLICATE: "It is a second copy, and its assessment stopped.",
}


def recordings_to_assess() -> QuerySet[Recording]:
    return Recording.objects.filter(assessed=False)


def observations_to_judge() -> QuerySet[Observation]:
    return Observation.objects.filter(
        component__assess_from__isnull=False, order__gte=F("component__assess_from")
    )


def fail_waiting(recordings: QuerySet[Recording], cause: str) -> None:
    """Call it before locking an aircraft: a withdrawal locks files first."""
    files = File.objects.filter(_waits(), pk__in=recordings.values("file"))
    for outcome, sentence in _SENTENCES.items():
        for file in files.filter(outcome=outcome):
            said = f"{file.message or f'{file.name}:'} {sentence} {cause}"
            _change(file, File.Outcome.FAILED, said)


def restore_assessed() -> None:
    """Call it after the commit, so that the later of two jobs sees the work of both."""
    failed = File.objects.filter(outcome=File.Outcome.FAILED)
    for outcome, sentence in _SENTENCES.items():
        for file in failed.filter(message__contains=f" {sentence} ").exclude(_waits()):
            before = file.message.rpartition(f" {sentence} ")[0]
            _change(file, outcome, "" if before == f"{file.name}:" else before)


def _waits() -> Q:
    return Exists(recordings_to_assess().filter(file=OuterRef("pk"))) | Exists(
        observations_to_judge().filter(recording__file=OuterRef("pk"))
    )


def _change(file: File, outcome: str, message: str) -> None:
    unchanged = File.objects.filter(pk=file.pk, outcome=file.outcome, message=file.message)
    unchanged.update(outcome=outcome, message=message)
