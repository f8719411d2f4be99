import io

import pytest

from healthapp.jobs.models import Job
from healthapp.jobs.queue import retry
from healthapp.jobs.running import Refused
from healthapp.recordings.models import Upload
from healthapp.recordings.uploads import add_files, start_upload, with_state
from healthapp.recordings.withdrawal import withdraw


def standing(upload):
    file = upload.files.last()
    return with_state(Upload.objects).get(pk=upload.pk).state, file.outcome, file.message


@pytest.mark.parametrize("step", ["flights._save", "replay._save"])
def test_an_upload_ends_when_its_assessment_fails_and_recovers(
    step, engine, fly, run_jobs, monkeypatch
):
    def refuse(*arguments):
        raise Refused("No room.")

    earlier = fly(0)
    with monkeypatch.context() as patch:
        patch.setattr(f"healthapp.health.{step}", refuse)
        upload = fly(1)
    state, outcome, message = standing(upload)
    assert (state, outcome) == ("done", "failed") and "assessment stopped. No room." in message
    assert standing(earlier) == ("done", "imported", "")
    engine.refresh_from_db()
    assert engine.status == "unknown"

    for job in Job.objects.filter(state="failed"):
        retry(job)
    run_jobs()
    engine.refresh_from_db()
    assert (standing(upload), engine.status) == (("done", "imported", ""), "healthy")


def test_a_file_that_arrives_as_its_upload_is_withdrawn_does_not_wait(aircraft, run_jobs):
    upload = start_upload(None, [("a.csv", io.BytesIO(b"a"))], aircraft=aircraft)
    withdraw(None, Upload.objects.get(pk=upload.pk))
    add_files(None, upload, [("b.csv", io.BytesIO(b"b"))])
    run_jobs()
    assert standing(upload) == ("done", "failed", "b.csv: Withdrawn before it was imported.")
