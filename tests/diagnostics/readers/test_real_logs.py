import csv

import numpy as np
import pytest

from diagnostics.catalogue import family
from diagnostics.readers.files import read_file
from diagnostics.readers.results import Unreadable


def highest(contents, parameter):
    columns = [item for session in contents.sessions for item in session.samples.columns.items()]
    return max((np.nanmax(v) for name, v in columns if family(name) == parameter), default=None)


def test_maxima(real_data):
    with (real_data / "logs/expected.csv").open() as file:
        for name, *expected in list(csv.reader(file))[1:]:
            contents = read_file(real_data / "logs" / name, name)
            found = [highest(contents, p) for p in ("rpm", "cht", "egt", "oil_temperature")]
            assert found == [pytest.approx(float(x), abs=0.051) if x else None for x in expected], (
                name
            )


def test_every_recorders_log_is_read_without_a_question(real_data):
    for path in (real_data / "logs").glob("*/*"):
        if path.suffix == ".jpi":
            with pytest.raises(Unreadable, match="EZTrends"):
                read_file(path, path.name)
        elif path.parent.name != "plain-csv":
            (session,) = read_file(path, path.name).sessions
            assert session.start is not None
            assert "engine1.rpm" in session.samples.columns


def test_the_proposals_for_the_plain_tables_are_right(real_data, read):
    diesel = read((real_data / "logs/plain-csv/diesel-ecu.csv").read_bytes(), accept=True)
    assert highest(diesel, "rpm") == 2333
    assert highest(diesel, "oil_pressure") == pytest.approx(76, abs=0.1)
    assert np.nanmin(diesel.sessions[0].samples.columns["engine1.oil_temperature"]) > 80
    twin = read((real_data / "logs/plain-csv/twin-no-time-column.csv").read_bytes(), accept=True)
    samples = twin.sessions[0].samples
    assert samples.time[-1] == len(samples.time) - 1
    assert samples.columns["engine2.cht1"].max() == pytest.approx(400, abs=0.1)
    assert np.median(samples.columns["normal_acceleration"]) == pytest.approx(1, abs=0.05)


def test_cmapss(real_data):
    rows = read_file(real_data / "cmapss/train_FD001.txt", "train_FD001.txt").rows
    assert (len(rows), len({row.component for row in rows})) == (20_631, 100)
