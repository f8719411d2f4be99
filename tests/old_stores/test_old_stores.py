"""Today's code opens what earlier commits stored. If this fails, add a migration or a reader."""

import hashlib
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import call_command
from django.urls import reverse

from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Component
from healthapp.health.again import assess_again
from healthapp.health.findings import live
from healthapp.learning.models import Verdict
from healthapp.recordings.models import File, Recording
from healthapp.recordings.sample_files import load_samples
from healthapp.reports.models import Report
from tests.scale.addresses import addresses

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))


def stored_ids(archive):
    """By table, read without the product's help."""
    with ZipFile(archive) as opened:
        for name in opened.namelist():
            if name.startswith("tables/") and not name.startswith(("tables/django", "tables/auth")):
                columns, *rows = map(json.loads, opened.read(name).splitlines())
                if rows and "id" in columns:
                    yield Path(name).stem, {row[columns.index("id")] for row in rows}


def test_there_is_an_old_store():
    assert ARCHIVES


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_it_is_restored_and_shown_whole(archive, transactional_db, client, send, run_jobs):
    call_command("restore", archive)
    tables = {each._meta.db_table: each for each in apps.get_models(include_auto_created=True)}
    for table, ids in stored_ids(archive):
        assert ids <= set(tables[table].objects.values_list("pk", flat=True)), table

    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    for name, paths in addresses().items():
        if name.endswith(("home", "-list", "-detail", "-trend")):
            for path in [path for path in paths if "=" not in path]:
                assert client.get(path, follow=True).status_code == 200, path

    def digest(route, record):
        return hashlib.sha256(client.get(reverse(route, args=[record.pk])).getvalue()).hexdigest()

    for file in File.objects.all():
        assert digest("file-original", file) == file.sha256
    assert digest("report-pdf", report := Report.objects.get()) == report.sha256
    flight = Recording.objects.get(kind="flight")
    rpm = load_samples(flight.samples).columns["engine1.rpm"]
    assert rpm.max() == pytest.approx(flight.parameters["engine1.rpm"]["max"], abs=0.1)

    assess_again(None, aircraft := Aircraft.objects.get())
    run_jobs()
    assert live().filter(aircraft=aircraft, rule__contains="not firing").exists()

    header = "serial number,cycle,route_temperature,landing_condition,load,sink_rate (ft/min)"
    send("landings.csv", f"{header}\nLG-201,3,high,rough,heavy,400\nLG-201,4,low,smooth,light,99\n")
    judged = Verdict.objects.filter(component=Component.objects.get(serial_number="LG-201"))
    assert list(judged.filter(order__gt=2).values_list("attention", flat=True)) == [False, True]
