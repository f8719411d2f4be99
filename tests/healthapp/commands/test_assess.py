import csv
import json
import os
import subprocess
import sys

import pytest

from diagnostics.simulation.faults import Fault
from tests.conftest import ROOT
from tests.fixtures.bearings import capture_file
from tests.fixtures.fleet import short_log

DEAD_CYLINDER = ["log_20240314_123311_ZZZZ.csv", "log_20240322_101902_ZZZZ.csv"]
MAXIMA = {
    "max_rpm": "rpm",
    "max_cht_degF": "cht",
    "max_egt_degF": "egt",
    "max_oil_temperature_degF": "oil_temperature",
}


def assess(*arguments, **variables):
    command = [sys.executable, "-m", "healthapp", "assess", *map(str, arguments)]
    environment = os.environ | variables
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=environment)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout) if "--json" in arguments else done.stdout


def findings(result):
    return [finding for component in result["components"] for finding in component["findings"]]


def test_it_prints_the_documented_json_and_touches_no_store(tmp_path):
    (tmp_path / "a.csv").write_bytes(short_log(0, [Fault("dead_cylinder", cylinder=2)]))
    code, result = assess(tmp_path / "a.csv", "--json", AEROVITALS_DATA_DIR=str(tmp_path / "data"))
    assert (code, result["template"]) == (0, "cessna-172s")
    assert result["files"] == [{"name": "a.csv", "outcome": "imported", "message": ""}]
    assert result["recordings"][0]["parameters"]["engine1.cht2"]["unit"] == "degF"
    engine = result["components"][0]
    assert (engine["name"], engine["status"]) == ("Engine 1", "inspect")
    assert engine["findings"][0].keys() >= {
        "file",
        "kind",
        "zone",
        "parameters",
        "start",
        "seconds",
    }
    assert not (tmp_path / "data").exists()


def test_a_file_that_cannot_be_read_is_named_and_gives_exit_code_one(tmp_path):
    (tmp_path / "a.csv").write_bytes(short_log(-400))
    (tmp_path / "empty.csv").touch()
    (tmp_path / "café.csv").touch()
    code, text = assess(tmp_path, tmp_path / "missing.csv", PYTHONIOENCODING="ascii")
    assert code == 1
    assert "empty.csv: " in text and "caf?.csv: " in text
    assert "missing.csv: No such file" in text
    assert "Engine 1: HEALTHY" in text  # as of its last recording, however long ago
    assert "limits are not confirmed" in text


def test_a_bearing_has_no_limits_to_confirm(tmp_path):
    (tmp_path / "a.npy").write_bytes(capture_file("outer_race"))
    said = ["--sample-rate", 12_000, "--rpm", 1_800, "--geometry", "9,7.94,39.04"]
    code, text = assess(tmp_path / "a.npy", *said)
    assert (code, "outer race looks damaged" in text, "limits" in text) == (0, True, False)


def test_a_turbine_is_not_judged_as_a_piston_engine(tmp_path):
    rows = "".join(f"{second},700,95,110\n" for second in range(300))
    (tmp_path / "t.csv").write_text(f"Time (s),E1 ITT (degC),E1 NG (%),E1 OilP (psi)\n{rows}")
    _, result = assess(tmp_path / "t.csv", "--json")
    assert (result["template"], result["components"][0]["status"]) == ("turboprop", "unknown")


@pytest.fixture(scope="module")
def real(real_data):
    folders = sorted(path for path in (real_data / "logs").iterdir() if path.is_dir())
    return {folder.name: assess(folder, "--json", "--accept-proposal")[1] for folder in folders}


def test_real_logs_are_all_read_with_the_expected_maxima(real, real_data):
    unread = [
        f
        for each in real.values()
        for f in each["files"]
        if f["outcome"] in ("failed", "needs_input")
    ]
    assert [file["name"] for file in unread] == ["edm830.jpi"]
    for row in csv.DictReader((real_data / "logs/expected.csv").read_text().splitlines()):
        folder, name = row["file"].split("/")
        ranges = [each["parameters"] for each in real[folder]["recordings"] if each["file"] == name]
        for column, family in MAXIMA.items():
            maxima = [
                each[key]["max"]
                for each in ranges
                for key in each
                if key.partition(".")[2].rstrip("0123456789") == family
            ]
            expected = pytest.approx(float(row[column]), abs=0.1) if row[column] else None
            assert max(maxima, default=None) == expected, (name, column)


def test_the_real_dead_cylinder_is_found_and_was_seen_coming(real):
    year = real["g3x-one-year"]
    on_six = [each for each in findings(year) if "engine1.egt6" in each["parameters"]]
    assert [each["file"] for each in on_six if each["zone"] == "auto"] == DEAD_CYLINDER
    assert on_six[0]["file"] == "log_20240314_102156_ZZZZ.csv"
    assert (year["template"], year["components"][0]["status"]) == ("piston", "inspect")


def test_real_ordinary_flights_are_quiet(real):
    ordinary = [each for name in real if name.startswith("g1000") for each in findings(real[name])]
    ordinary += [each for each in findings(real["g3x-one-year"]) if "_2023" in each["file"]]
    assert all(each["zone"] == "notify" for each in ordinary)
    noted = {each["file"] for each in ordinary if not each["parameters"][0].startswith("bus")}
    assert len(noted) <= 1
