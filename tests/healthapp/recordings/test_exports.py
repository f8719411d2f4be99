import csv
import io
import zipfile

import pytest

from diagnostics.readers.table import read_records
from diagnostics.simulation.faults import Fault
from healthapp.fleet.components import change_component
from healthapp.recordings.models import Recording

FORMULAS = ['=HYPERLINK("x")', "{=1+1}", "@SUM(A1)", "-1+1", "https://example.org/"]


def as_csv(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_samples_are_exported_in_the_readers_units(analyst, fly):
    fly()
    recording = Recording.objects.get()
    analyst.user.temperature_unit = "degC"
    analyst.user.save()
    rows = as_csv(analyst.api.get(f"/api/v1/recordings/{recording.pk}/samples/"))
    hottest = max(float(row["engine1.cht1 [°C]"]) for row in rows)
    assert hottest == pytest.approx((recording.parameters["engine1.cht1"]["max"] - 32) / 1.8)
    assert rows[0]["time"] == f"{recording.start:%Y-%m-%dT%H:%M:%SZ}"


@pytest.mark.parametrize("what", ["observations", "findings"])
def test_no_cell_becomes_a_formula(analyst, engine, fly, what):
    fly(0, [Fault("dead_cylinder")])
    url = f"/api/v1/{what}/export/?component={engine.pk}"
    for name in FORMULAS:
        change_component(None, engine, name=name)
        cell = as_csv(analyst.api.get(url))[0]["component"]
        assert cell == (f"'{name}" if name[0] in "=@-" else name)
        content = io.BytesIO(analyst.api.get(f"{url}&as=xlsx").content)
        sheet = zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
        assert b"<f" not in sheet
        assert b"hyperlink " not in sheet
        assert name in read_records(content.getvalue(), "export.xlsx").rows[0]
