import io
import json
from datetime import UTC, datetime

import numpy as np
import pytest
import xlsxwriter

from diagnostics.bounds import Parameter
from diagnostics.readers import mapping
from diagnostics.readers.columns import is_position, meaning_of
from diagnostics.readers.results import Row, Unreadable
from tests.diagnostics.readers import logs


def unitless(oil=190, date="2024-07-29"):
    rows = (f"{date} {logs.clock(50000 + i)},2400,{oil},47.12345\n" for i in range(12))
    return "Time,RPM,Oil Temp,Lat\n" + "".join(rows)


def memory_of(question, reply=None):
    saved = {question.shape: {question.key: reply or question.proposal}}
    return lambda shape: saved.get(shape, {})


def test_a_recognised_table_needs_no_question(read):
    (session,) = read(logs.PLAIN).sessions
    assert session.start == datetime(2024, 7, 29, 13, 53, 20, tzinfo=UTC)
    assert session.samples.columns["engine1.oil_temperature"][0] == pytest.approx(212.9)
    assert session.samples.columns["engine1.oil_pressure"][0] == pytest.approx(61.64, abs=0.01)


@pytest.mark.parametrize(
    ("header", "name", "unit"),
    [
        ("E2_CHT3", "engine2.cht3", ""),
        ("Right Engine Oil Press (PSI)", "engine2.oil_pressure", "psi"),
        ("oil_temp_c", "oil_temperature", "degC"),
        ("CHT #4 °F", "cht4", "degF"),
        ("Eng2 N1 [%]", "engine2.n1", "percent"),
        ("L ITT", "engine1.itt", ""),
        ("Bus 2 Volts", "bus2.voltage", ""),
        ("Fuel flow (kg/h)", "fuel_mass_flow", "kilogram/hour"),
        ("Lat Accel (g)", "lateral_acceleration", "standard_gravity"),
        ("Oil Temp (psi)", "oil_temperature", None),
    ],
)
def test_column_names(header, name, unit):
    assert (meaning_of(header).name, meaning_of(header).unit) == (name, unit)


def test_positions_are_known_by_name():
    assert all(map(is_position, ["LNG", "GPS_LAT", "Longitude (deg)", "PresPosLat", "lon2"]))
    assert not any(map(is_position, ["LatAc", "Longitudinal Accel", "Long Accel", "Flap position"]))


@pytest.mark.parametrize(("oil", "unit", "read_as"), [(190, "degF", 190), (100, "degC", 212)])
def test_a_missing_unit_is_asked_with_a_proposal_from_the_values(read, ask, oil, unit, read_as):
    question = ask(unitless(oil))
    assert question.proposal["columns"][2]["unit"] == unit
    assert "Oil Temp" in question.text
    assert question.preview[0][1:] == ["2400", str(oil), ""]
    reply = json.loads(json.dumps(question.proposal))
    reply["columns"][3] |= {"role": "parameter", "parameter": "where"}
    columns = read(unitless(oil), answers={"mapping": reply}).sessions[0].samples.columns
    assert {name: v[0] for name, v in columns.items()} == {
        "engine1.rpm": 2400,
        "engine1.oil_temperature": read_as,
    }


def test_positions_stay_out_of_a_table_with_no_names(ask):
    question = ask("".join(f"{i},47.1234{i + 1},N47.11.11,2400\n" for i in range(9)))
    assert (question.preview[0], question.shape) == (["0", "", "", "2400"], "")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"unit": "psi"}, "converts to °F"),
        ({"unit": ""}, "converts to °F"),
        ({"unit": "smoots"}, "not known"),
        ({"parameter": "rpm", "unit": "rpm"}, "2 columns are read as engine1.rpm"),
        ({"parameter": "=cmd()"}, "needs a parameter's name"),
        ({"role": "time", "unit": ""}, "2 columns are read as the time"),
        ({"role": ["x"]}, "role must be one of"),
    ],
)
def test_a_bad_reply_is_asked_again_with_the_cause(ask, edit, cause):
    reply = ask(unitless()).proposal
    reply["columns"][2] |= edit
    assert cause in ask(unitless(), answers={"mapping": reply}).text


@pytest.mark.parametrize(
    "reply", [None, "yes", [], {"columns": 3}, {"layout": 1}, {"interval": "x"}]
)
def test_a_reply_that_is_no_mapping(ask, reply):
    assert "must" in ask(unitless(), answers={"mapping": reply}).text


def test_a_reply_is_remembered_only_while_it_fits(read, ask):
    remembered = memory_of(ask(unitless(190)))
    later = read(unitless(200), remembered=remembered).sessions[0]
    assert later.samples.columns["engine1.oil_temperature"][0] == 200
    assert "Taken to be in °F: Oil Temp." in later.quality.assumptions
    assert "these values suggest °C" in ask(unitless(95), remembered=remembered).text
    assert ask(unitless(190, "05/06/2024"), remembered=remembered).proposal["date_order"]


def test_the_order_of_dates_is_never_carried_over_and_yields_to_the_file(read, ask):
    question = ask(unitless(date="05/06/2024"))
    assert "day or the month" in question.text
    reply = question.proposal | {"date_order": "day_first"}
    remembered = memory_of(question, reply)

    def start(date, **answers):
        return read(unitless(date=date), remembered=remembered, answers=answers).sessions[0].start

    assert "day or the month" in ask(unitless(date="07/08/2024"), remembered=remembered).text
    assert start("07/08/2024", mapping=reply).month == 8
    assert start("07/08/2024", date_order="month_first").month == 7
    assert start("07/25/2024").month == start("07/25/2024", mapping=reply).month == 7


def test_a_reply_that_leaves_out_the_order_of_dates_accepts_no_guess(ask):
    table = unitless(date="05/06/2024")
    reply = {"columns": ask(table).proposal["columns"]}
    assert "day or the month" in ask(table, answers={"mapping": reply}).text


def test_a_decimal_mark_is_never_carried_over(ask):
    table = "Cycle;Torque (Nm)\n1;1.234\n2;1.250\n"
    assert "thousands mark" in ask(table, remembered=memory_of(ask(table))).text


def test_a_column_that_was_blank_is_not_ignored_for_ever(read, ask):
    table = "Serial,Cycle,Wear (mm)\n{},1,2.5\n{},2,2.6\n"
    remembered = memory_of(ask(table.format("", "")))
    assert (
        ask(table.format("A", "B"), remembered=remembered).proposal["columns"][0]["role"]
        == "component"
    )


def test_an_ambiguous_decimal_mark_is_asked(read, ask):
    table = "Cycle;Torque (Nm)\n1;1.234\n2;1.250\n"
    question = ask(table)
    assert "“1.2" in question.text
    as_point, as_comma = (
        read(table, answers={"mapping": question.proposal | {"decimal": mark}})
        .rows[0]
        .values["torque"]
        for mark in ("point", "comma")
    )
    assert as_comma == pytest.approx(1000 * as_point)


def test_no_time_column(read, ask):
    table = "RPM,Oil Temp (F)\n" + "2400,180\n" * 40
    reply = ask(table).proposal
    assert (reply["layout"], reply["interval"]) == ("samples", 1)
    (session,) = read(table, answers={"mapping": reply | {"interval": "0,5"}}).sessions
    assert (session.start, session.samples.time[-1]) == (None, 19.5)


@pytest.mark.parametrize(("tail", "rows"), [("2390", 4), ("23", 3), ("990", 4), ("0", 4), ("", 3)])
def test_a_cut_whole_number(read, tail, rows):
    table = f"Time (s),RPM\n1,2400\n2,2400\n3,2400\n4,{tail}"
    assert len(read(table).sessions[0].samples.time) == rows


def test_placeholders_and_spoilt_cells_are_unknown(read):
    table = (
        logs.PLAIN.replace("100.5", "-273.1", 1)
        .replace("100.5", "ca. 9", 1)
        .replace("4.25", "-9999", 1)
    )
    (session,) = read(table).sessions
    assert np.isnan(session.samples.columns["engine1.oil_temperature"]).sum() == 2
    assert np.isnan(session.samples.columns["engine1.oil_pressure"]).sum() == 1
    assert any("ca. 9" in note for note in session.quality.assumptions)


def test_flights_in_one_table_are_split_and_sorted(read):
    header, *rows = logs.PLAIN.splitlines(keepends=True)
    rows += [row.replace("07-29", "07-30") for row in rows]
    sessions = read(header + "".join(reversed(rows))).sessions
    assert [(s.start.day, s.samples.columns["engine1.rpm"][0]) for s in sessions] == [
        (29, 2000),
        (30, 2000),
    ]


def test_samples_of_several_engines_are_not_mixed(ask):
    table = "Time (s),Engine,RPM\n" + "".join(f"{i // 2},{i % 2},2400\n" for i in range(20))
    assert "several components" in ask(table).text


def test_a_flight_data_recorders_export(read):
    samples = read(logs.RECORDER_EXPORT, accept=True).sessions[0].samples
    assert set(samples.columns) == {"engine1.egt", "engine1.n1", "engine2.oil_pressure", "gear"}
    egt = samples.columns["engine1.egt"]
    assert (egt[:21] == 1112).all()
    assert np.isnan(egt[21:32]).all()
    assert (samples.columns["engine2.oil_pressure"][2:] == 45).all()
    assert samples.categories == {"gear": ["down", "up"]}


def test_a_trend_table(read):
    contents = read(logs.TREND)
    assert contents.rows[0] == Row(
        "A-1", datetime(2024, 1, 5, tzinfo=UTC), 1, {"egt": 1112.9}, 10.5, "ok"
    )
    assert [(row.component, row.label) for row in contents.rows[1:]] == [
        ("A-1", "ok"),
        ("B-2", "worn"),
    ]
    assert (contents.units, contents.quality.dropped_rows) == ({"egt": "degF"}, {"no readings": 1})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("610", "about 610", "“about 610” in “EGT (°C)” is not a number"),
        ("610", "610 °F", "is not a number"),
        ("2024-01-18", "2024-02-31", "“2024-02-31” in “Date” is not a date"),
        ("B-2", "", "names no component"),
        (",3,", ",3.5,", "not a cycle's number"),
    ],
)
def test_a_trend_table_loses_no_row_in_silence(ask, old, new, cause):
    assert cause in ask(logs.TREND.replace(old, new)).text


def test_a_trend_row_with_a_cell_too_many_is_refused(read):
    with pytest.raises(Unreadable, match="has 7 cells"):
        read(logs.TREND.replace("610", "610,5"))


def test_the_installations_own_parameters_need_no_question(read):
    own = [
        Parameter("load", "Load", categories=("Light", "Heavy")),
        Parameter("wear", "Brake wear", "millimeter"),
    ]
    contents = read("LOAD,Brake wear (in),can_fly\nheavy,1,no\nLIGHT,2,yes", parameters=own)
    assert [(row.values, row.label) for row in contents.rows] == [
        ({"load": "Heavy", "wear": 25.4}, "no"),
        ({"load": "Light", "wear": 50.8}, "yes"),
    ]
    assert "wear" in mapping.parameter_choices(own)
    assert mapping.unit_choices()["degF"] == "°F"


def workbook(cells):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write("A1", "See the next sheet")
        sheet = book.add_worksheet("Readings")
        for place, row in cells.items():
            sheet.write_row(place, row)
    return file.getvalue()


def test_a_workbook(read):
    cells = {
        "A1": ["Engine trend"],
        "A3": ["Unit", "Date", "Oil pressure (psi)"],
        "A4": [7, datetime(2024, 2, 1), 1.234],
        "A5": [7, datetime(2024, 2, 3), 55],
    }
    contents = read(workbook(cells), "trend.xlsx")
    assert contents.rows[0] == Row(
        "7", datetime(2024, 2, 1, tzinfo=UTC), None, {"oil_pressure": 1.234}
    )
    assert "not: Notes" in contents.quality.assumptions[0]


def test_a_workbook_with_cells_far_apart_is_refused(read):
    with pytest.raises(Unreadable, match="spans more than"):
        read(workbook({"A1": [1], "XFD1048576": [2]}), "trend.xlsx")


def test_two_flights_at_nearly_the_same_time_of_day_are_rows(read):
    table = "Date,Time,Oil Temp (F)\n2024-01-01,10:00,180\n2024-01-02,10:01,190\n"
    assert [row.time.day for row in read(table).rows] == [1, 2]
