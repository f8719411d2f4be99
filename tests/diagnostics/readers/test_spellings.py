"""A file saved another way gives the same result as the clean one."""

import csv
import io
import math
import re
from datetime import UTC, datetime

import pytest

from diagnostics.readers import text
from diagnostics.readers.numbers import parse_number
from diagnostics.readers.results import Unreadable
from diagnostics.readers.table import read_records
from tests.diagnostics.readers import logs


def rewritten(content, cell=str, **dialect):
    out = io.StringIO()
    rows = csv.reader(content.splitlines(), skipinitialspace=True)
    csv.writer(out, **dialect).writerows([cell(c) for c in row] for row in rows)
    return out.getvalue()


def decimal_comma(cell):
    return cell.replace(".", ",") if re.fullmatch(r"[-+]?\d+\.\d+", cell) else cell


CHANGES = {
    "semicolons and decimal commas": lambda c: rewritten(c, decimal_comma, delimiter=";"),
    "quoted decimal commas": lambda c: rewritten(c, decimal_comma, quoting=csv.QUOTE_ALL),
    "tabs in UTF-16": lambda c: rewritten(c, delimiter="\t").encode("utf-16"),
    "Windows": lambda c: c.encode("cp1252"),
    "byte-order mark": lambda c: c.encode("utf-8-sig"),
    "old Mac": lambda c: "\r".join(c.splitlines()),
    "capitals": str.upper,
    "title": lambda c: "Hangar 2, engine data\n\n" + c,
    "long title": lambda c: "\n" * 9 + "Hangar 2\n" * 12 + c,
    "empty rows": lambda c: c.replace("\n", "\n\n") + ",,,\n",
    "totals": lambda c: c + "Total" + ",99999" * c.splitlines()[-1].count(",") + "\n",
    "T between date and time": lambda c: re.sub(r"(-\d\d) (\d\d:)", r"\1T\2", c),
    "named months": lambda c: re.sub(r"2024-07-(\d\d)", r"\1 Jul 2024", c),
    "dotted dates": lambda c: re.sub(r"(20\d\d)-(\d\d)-(\d\d)", r"\3.\2.\1", c),
}


def summary(contents):
    sessions = [
        (s.start, s.samples.time.tolist(), {k: v.tobytes() for k, v in s.samples.columns.items()})
        for s in contents.sessions
    ]
    return contents.format, contents.recorder, sessions, contents.rows


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", sorted(set(logs.EVERY_FORMAT) - {"cmapss"}))
def test_same_result(read, kind, change):
    clean = logs.EVERY_FORMAT[kind]
    assert summary(read(CHANGES[change](clean), accept=True)) == summary(read(clean, accept=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("kind", logs.EVERY_FORMAT)
def test_blocks_do_not_show(read, monkeypatch, kind, encoding):
    content = logs.EVERY_FORMAT[kind]
    content += "".join(content.splitlines(keepends=True)[-2:]) * 100
    whole = summary(read(content, accept=True))
    monkeypatch.setattr(text, "BLOCK_BYTES", 2048)
    assert summary(read(content.encode(encoding), accept=True)) == whole


def test_columns_set_apart_by_spaces(read):
    table = (
        "Time                  Oil Temp (C)\n2024-07-29 10:00:00   100\n2024-07-29 10:00:01   100\n"
    )
    assert read(table).sessions[0].samples.columns["engine1.oil_temperature"].tolist() == [212, 212]


def test_decimal_commas_between_commas_are_refused(read):
    with pytest.raises(Unreadable, match="separator also used"):
        read(logs.PLAIN.replace(".", ","))


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1,234", "point", 1234),
        ("1,234", "comma", 1.234),
        ("12,5", "point", 12.5),
        ("0,125", "", 0.125),
        ("1.234,5", "", 1234.5),
        ("1\u00a0234,5", "", 1234.5),
        ("1'234.5", "", 1234.5),
        ("−3", "", -3),
        ("(3.5)", "", -3.5),
        ("3.5-", "", -3.5),
        ("1.500e3", "comma", 1500),
        ("1,2,3", "", None),
        ("12 34", "", None),
        ("5 psi", "", None),
    ],
)
def test_numbers(cell, decimal, value):
    assert parse_number(cell, decimal) == value
    assert math.isnan(parse_number("#DIV/0!"))


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31T18:00:00Z", "2024-01-31 13:00-05:00", "1/31/24 6:00 PM", "31.01.2024 18:00"),
        *(
            "31-Jan-24 18:00:00",
            "January 31, 2024 18:00 UTC",
            "45322.75",
            "2024/01/31 18:00:00.000",
        ),
    ],
)
def test_dates(cell):
    records = read_records(f'Part,When\nA,"{cell}"\n'.encode(), "a.csv")
    assert records.dates(1) == [datetime(2024, 1, 31, 18, tzinfo=UTC)]


def test_records():
    table = 'Failures\n\nS/N;Wear (mm);Date;Notes\n007;1,5;01/02/2024;"léger;\nsee log"\n\n8;x\n'
    records = read_records(table.encode("cp1252"), "cases.csv")
    assert records.rows == [["007", "1,5", "01/02/2024", "léger;\nsee log"], ["8", "x", "", ""]]
    assert (records.find("serial", "sn"), records.find("WEAR"), records.find("mode")) == (
        0,
        1,
        None,
    )
    with pytest.raises(Unreadable, match=r"Line 7, Wear \(mm\): “x” is not a number"):
        records.numbers(1)
    with pytest.raises(Unreadable, match="day or the month"):
        records.dates(2)
    assert records.dates(2, "day_first") == [datetime(2024, 2, 1, tzinfo=UTC), None]
