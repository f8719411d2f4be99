import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import pytest

from diagnostics.readers.results import Unreadable
from tests.diagnostics.readers import logs
from tests.diagnostics.readers.logs import clock, g1000


def last_values(session):
    return {name: float(values[-1]) for name, values in session.samples.columns.items()}


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_g1000(read):
    contents = read(g1000())
    (session,) = contents.sessions
    assert (contents.recorder, contents.airframe) == ("2A0B1C3D4", "Cessna 172S")
    assert session.start == utc(2024, 3, 5, 15)
    assert last_values(session) == pytest.approx(
        {
            "normal_acceleration": 1.02,
            "bus1.voltage": 28.1,
            "engine1.oil_temperature": 181.25,
            "engine1.rpm": 2400.5,
            "engine1.power": 75,
            "engine1.cht1": 350.5,
        }
    )
    assert session.quality.unused_columns == ["Latitude", "volt2"]


def test_a_placeholder_is_no_identity(read):
    assert read(g1000(system_id="000000000")).recorder == ""


def test_g1000_twin_turboprop(read):
    columns = [
        ("E1 ITT", "deg C", "700"),
        ("E1 Torq", "ft lbs", "1500"),
        ("E1 NG", "%", "0.98"),
        ("E1 NP", "rpm", "1900"),
        ("E2 Torq", "%", "85"),
        ("E2 FFlow", "pph", "300"),
        ("E2 OilP", "furlongs", "5"),
    ]
    (session,) = read(g1000(columns=columns)).sessions
    assert last_values(session) == pytest.approx(
        {
            "engine1.itt": 1292,
            "engine1.torque": 1500,
            "engine1.ng": 98,
            "engine1.np": 1900,
            "engine2.torque_percent": 85,
            "engine2.fuel_mass_flow": 300,
        }
    )
    assert "“E2 OilP” was not read: its unit is not known." in session.quality.assumptions


@pytest.mark.parametrize(
    ("cut", "rows"), [(1, 12), (2, 11), (4, 11), (6, 11), (8, 11), (11, 11), (30, 11), (105, 11)]
)
def test_a_cut_last_row_is_dropped_and_a_whole_one_kept(read, cut, rows):
    (session,) = read(g1000()[:-cut]).sessions
    assert session.samples.columns["engine1.cht1"].tolist() == [350.5] * rows
    assert sum(session.quality.dropped_rows.values()) == 12 - rows


def test_stray_bytes_and_a_zeroed_cluster(read):
    damaged = (
        g1000().encode().replace(b"47.1234567", b"47.123456\x80", 1) + b"2024-03" + bytes(5000)
    )
    assert len(read(damaged).sessions[0].samples.time) == 12


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ([0, 1, 1, 3, 4], [0, 1, 2, 3, 4]),
        ([0, 1, 2, -2, -2, 5, 6], [0, 1, 2, 3, 4, 5, 6]),
        ([0, 1, -180, -179, -178], [0, 1, 2, 3, 4]),
        ([0, 1, 2, 2, 100, 101, 102], [0, 1, 2, 4, 100, 101, 102]),
    ],
)
def test_rows_with_repeated_or_late_times_are_kept(read, written, time):
    (session,) = read(g1000([("2024-03-05", clock(36000 + t), "+00:00") for t in written])).sessions
    assert session.samples.time.tolist() == time
    assert session.quality.gaps == ([(4, 96)] if 100 in time else [])


def test_blank_dates_a_stale_clock_and_a_change_of_offset(read):
    rows = [("", "", "")] * 2 + [("2019-01-01", "00:00:00", "+00:00")]
    rows += [("2024-03-05", clock(36003 + i), "-05:00") for i in range(3)]
    rows += [("2024-03-05", clock(32406 + i), "-06:00") for i in range(3)]
    (session,) = read(g1000(rows)).sessions
    assert session.start == utc(2024, 3, 5, 15)
    assert session.samples.time.tolist() == list(range(9))


def test_a_spreadsheets_dates_are_settled_by_the_name_or_asked(read, ask):
    first, rest = g1000().replace("2024-03-05", "05/03/2024").split("\n", 1)
    saved = '"' + first.replace('"', '""') + '",,,\n' + rest
    contents = read(saved, "card/log_240305_100000_KXYZ.csv")
    assert (contents.sessions[0].start, contents.recorder) == (utc(2024, 3, 5, 15), "2A0B1C3D4")
    question = ask(saved)
    assert (question.key, question.shape) == ("date_order", "")
    assert read(saved, answers={"date_order": "month_first"}).sessions[0].start.month == 5


def test_joined_garmin_logs_keep_their_own_dates(read):
    joined = g1000() + g1000().replace("2024-03-05", "2024-04-06")
    assert [session.start.month for session in read(joined).sessions] == [3, 4]


def test_g3x(read):
    contents = read(logs.G3X)
    (session,) = contents.sessions
    assert (contents.registration, session.meters) == ("N1AB", {"engine1.hours": 25.2})
    assert last_values(session) == pytest.approx(
        {
            "normal_acceleration": 0.99,
            "engine1.rpm": 2400,
            "engine1.oil_temperature": 212,
            "engine1.coolant_temperature": 190,
            "engine1.power": 1,
        }
    )


def test_jpi_twin(read):
    (session,) = read(logs.JPI).sessions
    assert session.start == utc(2025, 3, 4, 13, 53, 20)
    assert session.samples.time.tolist() == [0, 6, 12, 13, 14, 20]
    assert session.meters == {"engine1.hours": 603.7, "engine2.hours": 251.4}
    assert last_values(session) == pytest.approx(
        {
            **{"engine1.egt1": 1300, "engine1.cht1": 350, "engine1.rpm": 2400},
            **{"engine2.egt1": 1350, "engine2.cht1": 360, "engine2.rpm": 2450},
            "bus1.voltage": 14.1,
        }
    )
    assert "The clock has no time zone, and is taken as UTC." in session.quality.assumptions


def test_jpi_units_come_from_its_preamble(read):
    text = (
        "EZSave 09/07/2015\nAircraft Number N12AB\nFlight #4 5/24/2013 11:59:54 PM\n"
        "Eng Deg    C OAT Deg    F     F/F LPH\nTIME,E1,E2,C1,OAT,FF\n"
        "23:59:54, 700, 700, 200, 50,37.854\n00:00:00, 700, 700, 200, 50,37.854\n"
    )
    contents = read(text)
    (session,) = contents.sessions
    assert (contents.registration, session.start) == ("N12AB", utc(2013, 5, 24, 23, 59, 54))
    assert session.samples.time.tolist() == [0, 6]
    assert list(last_values(session).values()) == pytest.approx([1292, 1292, 392, 10, 10], abs=1e-3)


def test_jpi_that_looks_like_celsius_is_not_taken_for_fahrenheit(read, ask):
    celsius = logs.JPI.replace(" 1300, 350", " 700, 200").replace(" 1350, 360", " 700, 200")
    assert ask(celsius).key == "temperature_unit"
    assert ask(celsius).text == ask(celsius.replace(" 700,", " 720,")).text  # so asked once
    (session,) = read(celsius, answers={"temperature_unit": "degC"}).sessions
    assert last_values(session)["engine2.cht1"] == 392


@pytest.mark.parametrize(
    ("name", "air", "celsius"),
    [
        ("OAT", [68] * 5 + [50] * 15, 10),
        ("OAT", [20] * 20, None),
        ("OAT", [20] * 9 + [140] + [20] * 10, None),
        ("OATC", [20] * 20, 20),
        ("OATF", [50] * 20, 10),
    ],
)
def test_jpi_air_temperature_is_read_only_where_its_unit_is_certain(read, name, air, celsius):
    rows = (f"3/4/2025,10:00:{at:02},1300,1300,350,{each}\n" for at, each in enumerate(air))
    (session,) = read(f"DATE,TIME,E1,E2,C1,{name}\n" + "".join(rows)).sessions
    assert last_values(session).get("outside_air_temperature") == pytest.approx(celsius)


def test_jpi_dates_that_a_spreadsheet_rewrote_are_not_assumed(ask):
    assert ask(logs.JPI.replace("3/4/2025", "04/03/2025")).key == "date_order"


def test_avidyne(read):
    (session,) = read(logs.AVIDYNE).sessions
    assert session.start == utc(2005, 9, 11, 23, 59, 48)
    assert session.samples.time.tolist() == [0, 6, 12, 18, 24, 30]
    assert session.samples.columns["engine1.oil_temperature"].min() == 180
    assert "bus2.current" not in session.samples.columns


def test_dynon_download(read):
    name = "2024-05-22-N12AB-SN1234-17.0.0.1-USER_LOG_DATA.csv"
    contents = read(logs.dynon("2024-05-20 10", None, "2024-05-21 09"), name)
    starts = [session.start for session in contents.sessions]
    assert (contents.registration, starts) == (
        "N12AB",
        [utc(2024, 5, 20, 10), None, utc(2024, 5, 21, 9)],
    )
    session = contents.sessions[0]
    columns = session.samples.columns
    assert set(columns) == {"normal_acceleration", "engine1.rpm", "bus1.voltage", "engine1.cht1"}
    np.testing.assert_array_equal(columns["engine1.cht1"][:3], [np.nan, np.nan, 212])
    assert columns["engine1.rpm"].min() == 1790
    assert (session.samples.time[-1], session.meters) == (14.75, {"engine1.hours": 12.5})


def test_dynon_unlabelled_thermocouples(read):
    text = (
        "Session Time,GPS Date & Time,Thermocouple 11 (deg C),Thermocouple 12 (deg C)\n"
        "1,2024-05-20 10:00:00,100,700\n2,2024-05-20 10:00:01,100,700\n"
    )
    assert last_values(read(text).sessions[0]) == {"engine1.cht1": 212, "engine1.egt1": 1292}


def test_cmapss(read):
    contents = read(logs.cmapss()[:-6], "train_FD001.txt")
    assert contents.template == "turbofan-cmapss"
    assert [(row.component, row.cycle) for row in contents.rows] == [
        *[("1", 1), ("1", 2), ("1", 3), ("2", 1), ("2", 2)]
    ]
    assert (contents.rows[0].values["t24"], contents.units["t24"]) == (640.5, "degR")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "empty"),
        (b" \r\n\r\n", "a.csv", "empty"),
        (bytes(4096), "a.csv", "empty"),
        (b"$U,N123*2E\r\n$A,1*77\r\n\x00\xf8", "a.jpi", "EZTrends"),
        (bytes(range(256)), "a.DAT", "EZTrends"),
        (bytes(range(256)), "a.csv", "binary data"),
        (b"%PDF-1.7\n", "a.csv", "PDF"),
        (b"PK\x03\x04 and no more", "a.xlsx", "damaged"),
        (b"<html>\n<p>1, 2</p>\n<p>1, 2</p>\n", "a.csv", "HTML"),
        (b"Dear Sam,\nthe aircraft is ready.\nKind regards\n", "a.txt", "not a log or a table"),
        (b"just some words", "a.txt", "not a log or a table"),
        (b"#airframe_info, a=1\nDate,Event\n1,2\n", "rpt_220620_134709_N1.csv", "Garmin report"),
        (b'#airframe_info, log_version="1.00"\n#yyy-mm', "log_1.csv", "within its header"),
        ("".join(g1000().splitlines(True)[:3]).encode(), "log_1.csv", "no rows"),
        (b"112 \n98 \n", "RUL_FD001.txt", "life left"),
    ],
)
def test_files_with_no_readings_get_their_cause(read, content, name, cause):
    with pytest.raises(Unreadable, match=cause):
        read(content, name)


def test_a_garmin_log_is_read_without_the_slow_libraries(tmp_path):
    (tmp_path / "log.csv").write_text(g1000())
    script = (
        "import sys, pathlib; from diagnostics.readers.files import read_file;"
        f"read_file(pathlib.Path({str(tmp_path / 'log.csv')!r}), 'log.csv');"
        "print({'pint', 'numba', 'scipy', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_clock_column_is_never_also_a_parameter(read):
    (session,) = read(logs.G3X.replace("UTC Offset (hh:mm)", "Volts (V)")).sessions
    assert "bus1.voltage" not in session.samples.columns


@pytest.mark.parametrize(("header", "celsius"), [("OATC", 41), ("OATF", 5)])
def test_an_older_jpi_names_the_unit_of_its_air_temperature(read, header, celsius):
    rows = "".join(f"{clock(6 * i)},1300,1310,350,41,9.5,14.1\n" for i in range(5))
    columns = read(f"TIME,E1,E2,C1,{header},GPH,BAT\n{rows}").sessions[0].samples.columns
    names = ("outside_air_temperature", "engine1.fuel_flow", "bus1.voltage")
    assert [columns[name][0] for name in names] == pytest.approx([celsius, 9.5, 14.1], abs=1e-3)


def test_an_avidyne_log_that_ends_with_its_header_is_refused(read):
    with pytest.raises(Unreadable, match="no rows of readings"):
        read("Avidyne Engine Data Log; DAU Software ID: 5.0\n3/13/12 18:41:05\nTIME,E1,E2\n")
