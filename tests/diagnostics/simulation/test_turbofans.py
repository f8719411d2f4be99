import pytest

from diagnostics.readers.files import read_file
from diagnostics.simulation.turbofans import cmapss_text, simulate_turbofans


def test_the_file_reads_back_as_nasas_format(tmp_path):
    histories = simulate_turbofans(2, 0, conditions=3)
    (tmp_path / "fleet.txt").write_bytes(cmapss_text(histories))
    contents = read_file(tmp_path / "fleet.txt", "fleet.txt")
    last = contents.rows[-1]
    assert (contents.template, last.component) == ("turbofan-cmapss", "2")
    assert last.cycle == len(histories[1])
    assert last.values["t50"] == pytest.approx(histories[1][-1, 6])
