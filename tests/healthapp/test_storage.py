import errno
import io
import os
import stat
from collections import namedtuple

import pytest
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.uploadedfile import SimpleUploadedFile

from healthapp import storage
from healthapp.recordings.models import Upload

pytestmark = pytest.mark.django_db


def everything_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_taken_name_is_never_overwritten():
    first = storage.store("a/b.csv", b"one")
    second = storage.store("a/b.csv", io.BytesIO(b"two"))
    for name, content in [(first, b"one"), (second, b"two")]:
        with storage.local_path(name) as path:
            assert path.read_bytes() == content
    assert set(storage.stored_names()) == {first, second}


@pytest.mark.parametrize("name", ["../outside", "/outside", "a/../../outside"])
def test_a_name_cannot_leave_the_storage(name):
    with pytest.raises(SuspiciousFileOperation):
        storage.store(name, b"x")


def test_old_leftovers_go_and_files_being_written_stay(settings, monkeypatch, tmp_path_factory):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path_factory.mktemp("temporary")
    copy = settings.FILE_UPLOAD_TEMP_DIR / "rehearsal" / "copy"
    copy.parent.mkdir()
    draft, kept = (settings.MEDIA_ROOT / name for name in (".draft-a", "kept"))
    for path in (draft, copy, kept):
        path.touch()
        os.utime(path, (0, 0))  # as XlsxWriter does to a file that it still needs
    storage.remove_leftovers()
    assert [path.exists() for path in (draft, copy, kept)] == [True, True, True]
    monkeypatch.setattr(storage, "LEFTOVER_SECONDS", -60)
    storage.remove_leftovers()
    assert [path.exists() for path in (draft, copy, kept)] == [False, False, True]


def upload(persona):
    files = [SimpleUploadedFile(f"{name}.csv", name.encode()) for name in ("one", "two")]
    return persona.api.post("/api/v1/uploads/", {"file": files}, format="multipart")


def test_a_disk_that_fills_during_an_upload_keeps_none_of_it(analyst, settings, monkeypatch):
    def fsync(descriptor):
        first_is_stored = any(storage.stored_names())
        if first_is_stored and stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    response = upload(analyst)
    assert response.status_code == 507
    assert "disk is full" in response.json()["detail"]
    assert not Upload.objects.exists()
    assert everything_in(settings.MEDIA_ROOT) == []


def test_uploads_stop_short_of_a_full_disk(analyst, monkeypatch):
    usage = namedtuple("usage", "total free")(total=10**11, free=10**8)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    assert upload(analyst).status_code == 507
    assert analyst.api.get("/api/v1/uploads/").status_code == 200


def test_an_oversized_request_is_refused_unread(analyst, settings):
    settings.MAX_REQUEST_BYTES = 10
    assert upload(analyst).status_code == 413
