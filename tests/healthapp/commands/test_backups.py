import json
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from healthapp import storage
from healthapp.accounts.models import User
from healthapp.commands.backups import writing
from healthapp.jobs.claims import claim
from healthapp.jobs.models import Job
from healthapp.jobs.queue import enqueue
from tests.healthapp.commands.contents import contents
from tests.healthapp.jobs.test_queue import in_thread
from tests.walk.world import TOPICS, World, visits_of

PRINT_CONTENTS = "from tests.healthapp.commands.contents import contents; print(contents())"


@pytest.fixture
def everything(transactional_db, stranger, analyst, manager, admin):
    """Records of every topic that has pages."""
    world = World({"stranger": stranger, "analyst": analyst, "manager": manager, "admin": admin})
    for topic in TOPICS:
        visits_of(topic, world)
    storage.store("deep/er/größe.bin", bytes(range(256)))


@pytest.fixture
def backup(transactional_db, admin, tmp_path):
    storage.store("kept.txt", b"as it was")
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_a_backup_moves_everything_to_the_other_database(
    everything, make_server, postgres, tmp_path
):
    call_command("backup", tmp_path)
    other = make_server(DATABASE_URL=postgres.url if connection.vendor == "sqlite" else "")
    other.command("restore", tmp_path)
    restored, original = other.python(PRINT_CONTENTS), json.loads(contents())
    assert restored["files"] == original["files"]
    for table, rows in original["tables"].items():
        for restored_row, row in zip(restored["tables"][table], rows, strict=True):
            assert restored_row == row, table
    other.command("adduser", "next", "--role", "analyst", "--no-password")  # Its id must be free.


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(
    transactional_db, admin, tmp_path, monkeypatch
):
    before, dump = contents(), writing.dump

    def dump_beside_a_writer(table, target):
        rows = dump(table, target)
        in_thread(lambda: enqueue("meanwhile")).join()
        return rows

    with monkeypatch.context() as patch:
        patch.setattr(writing, "dump", dump_beside_a_writer)
        call_command("backup", tmp_path / "backup.zip")
    assert Job.objects.count() > 10
    call_command("restore", tmp_path / "backup.zip", "--replace")
    assert contents() == before


def test_replacing_must_be_asked_for_and_can_be_undone(backup, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    User.objects.create_user("later")
    with pytest.raises(CommandError, match="already holds data"):
        call_command("restore", backup)
    call_command("restore", backup, "--replace")
    assert not User.objects.filter(username="later").exists()
    call_command("restore", *tmp_path.glob("backups/*.zip"), "--replace")
    assert User.objects.filter(username="later").exists()


def test_a_job_that_was_running_is_queued_again(transactional_db, tmp_path):
    claim(enqueue("work").pk, "gone", 3600)
    call_command("backup", tmp_path)
    call_command("restore", tmp_path, "--replace")
    assert Job.objects.get().state == "queued"


def with_entry(path, name, content):
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for entry, data in {**entries, name: content}.items():
            archive.writestr(entry, data)


def flip_a_file(path):
    with_entry(path, "files/kept.txt", b"as it was")
    path.write_bytes(path.read_bytes().replace(b"as it was", b"as it wax"))


def manifest(**fields):
    return lambda path: with_entry(path, writing.MANIFEST, json.dumps(fields))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:500]), "cut short"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not an AeroVitals backup"),
        (lambda path: path.unlink(), "no backup at"),
        (lambda path: with_entry(path, "files/../outside", b""), "damaged"),
        (flip_a_file, "damaged"),
        (manifest(format=2), "newer version"),
        (manifest(format=1, migrations=[["fleet", "9999_later"]]), "newer version"),
    ],
)
def test_a_bad_backup_changes_nothing(backup, spoil, message):
    before = contents()
    spoil(backup)
    with pytest.raises(CommandError, match=message):
        call_command("restore", backup, "--replace")
    assert contents() == before


def test_a_backup_overwrites_nothing_and_is_private(backup):
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", backup)


def test_a_backup_of_an_older_schema_is_upgraded(transactional_db, make_server, postgres, tmp_path):
    old = make_server()
    old.command("migrate", "jobs", "--skip-checks")
    old.python("from healthapp.jobs.models import Job; Job.objects.create(name='old')")
    old.command("backup", tmp_path)
    new = make_server(DATABASE_URL=postgres.url if connection.vendor == "postgresql" else "")
    new.command("upgrade")
    new.command("restore", tmp_path)
    tables = new.python(PRINT_CONTENTS)["tables"]
    assert ([job["name"] for job in tables["jobs.Job"]], tables["fleet.Aircraft"]) == (["old"], [])


def test_postgresql_is_backed_up_before_it_is_upgraded(make_server, postgres):
    server = make_server(DATABASE_URL=postgres.url)
    server.command("migrate", "jobs", "--skip-checks")
    server.python(
        "from healthapp.jobs.models import Job; Job.objects.create(name='old');"
        "from healthapp import storage; storage.store('originals/kept', b'as it was');"
        "storage.store('models/part.zip', b'of a training that ends after the upgrade')"
    )
    server.command("upgrade")
    (kept,) = (server.data_dir / "backups").iterdir()
    with zipfile.ZipFile(kept) as archive:
        assert b'"old"' in archive.read("tables/jobs_job.jsonl")
        assert not [name for name in archive.namelist() if "fleet" in name or "kept" in name]
    next(server.data_dir.rglob("part.zip")).unlink()
    assert "stored files are not here" in make_server().run("restore", kept).stderr
    server.command("restore", kept, "--replace")


def test_nothing_is_upgraded_without_room_for_the_copy(make_server):
    server = make_server()
    server.command("migrate", "jobs", "--skip-checks")
    code = (
        "import resource; from healthapp.commands.schema import open_store, upgrade; open_store();"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)); upgrade()"
    )
    assert "Nothing was upgraded" in server.run("shell", "--command", code).stderr
    assert not list((server.data_dir / "backups").iterdir())
