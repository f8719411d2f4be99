import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagnostics.readers import limits
from diagnostics.readers.archives import is_archive, unpack
from diagnostics.readers.results import Unreadable


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("zips") / "upload"

    def saved(content):
        path.write_bytes(content)
        return path

    return saved


def test_a_card(saved):
    litter = [
        "__MACOSX/data_log/._a.csv",
        ".DS_Store",
        "System Volume Information/x",
        "Thumbs.db",
        "empty/",
    ]
    files = {
        "data_log/a.csv": b"a",
        "../../b.csv": b"b",
        "/etc/c.csv": b"c",
        "C:\\logs\\..\\d.csv": b"d",
        "old.zip": zipped({"e.csv": b"e"}),
    }
    path = saved(zipped(files | dict.fromkeys(litter, b"")))
    assert is_archive(path)
    assert {name: stream.read() for name, stream in unpack(path)} == {
        "data_log/a.csv": b"a",
        "b.csv": b"b",
        "etc/c.csv": b"c",
        "logs/d.csv": b"d",
        "old.zip/e.csv": b"e",
    }


def test_a_workbook_and_a_log_are_not_archives(saved):
    assert not is_archive(saved(zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""})))
    assert not is_archive(saved(b"Time,RPM\n"))


def test_a_damaged_entry_does_not_hold_up_the_others(saved):
    content = zipped({"a.csv": b"first file", "b.csv": b"second"}, zipfile.ZIP_STORED)
    entries = unpack(saved(content.replace(b"first", b"frost")))
    with pytest.raises(Unreadable, match="damaged"):
        next(entries)[1].read()
    assert next(entries)[1].read() == b"second"


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.csv": b"a"})


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: nested(4), "nested more than 3"),
        (lambda: zipped({f"{i}.csv": b"" for i in range(11)}), "limit of 10 files"),
        (lambda: zipped({"a.csv": bytes(101 * limits.MEGABYTE)}), "200 times its size"),
        (lambda: zipped({"a.csv": b"a"})[:-10], "damaged or incomplete"),
        (lambda: zipped({".DS_Store": b""}), "no files"),
    ],
)
def test_refused_before_the_first_file(saved, monkeypatch, make, cause):
    monkeypatch.setattr(limits, "ARCHIVE_FILES", 10)
    with pytest.raises(Unreadable, match=cause):
        next(unpack(saved(make())))


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4))
def test_no_damage_escapes_as_another_error(saved, edits):
    content = bytearray(zipped({"a.csv": b"1,2\n" * 9, "b.zip": nested(1)}))
    for place, byte in edits:
        content[place % len(content)] = byte
    path = saved(content)
    with suppress(Unreadable):
        for name, stream in unpack(path) if is_archive(path) else ():
            assert ".." not in name.split("/")
            stream.read()
