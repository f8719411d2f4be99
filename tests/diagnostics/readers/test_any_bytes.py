"""Whatever a file holds, it is read soundly, refused or asked about."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagnostics.readers import limits
from diagnostics.readers.results import Question, Unreadable
from diagnostics.readers.table import read_records
from tests.diagnostics.readers import logs

pytestmark = pytest.mark.filterwarnings("error")

PIECES = [
    b"",
    *(bytes([b]) for b in b',;"\n\r\t :-.0\x00\x80\xff'),
    b"1e999",
    b"9" * 30,
    b"NA",
    b"\n\n",
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 3000), st.integers(0, 40), st.sampled_from(PIECES) | st.binary(max_size=6)
    ),
    max_size=6,
)


def check(read, content):
    with suppress(Unreadable):
        read_records(content, "a.csv")
    with suppress(Unreadable, Question):
        contents = read(content, accept=True)
        assert contents.sessions or contents.rows
        for session in contents.sessions:
            time = session.samples.time
            assert time[0] == 0
            assert (np.diff(time) >= 0).all()
            for values in session.samples.columns.values():
                assert (values.dtype, values.shape) == (np.float32, time.shape)
                assert not np.isinf(values).any()


@given(st.binary(max_size=200) | st.text('01,;"\n .:-Tiame', max_size=80).map(str.encode))
@settings(max_examples=150)
def test_any_bytes(read, content):
    check(read, content)


@pytest.mark.parametrize("kind", logs.EVERY_FORMAT)
@given(edits=EDITS)
def test_damaged_files(read, kind, edits):
    content = logs.EVERY_FORMAT[kind].encode()
    for place, length, piece in edits:
        place %= len(content) + 1
        content = content[:place] + piece + content[place + length :]
    check(read, content)


@pytest.mark.parametrize("kind", ["g1000", "g3x", "jpi", "avidyne", "plain"])
def test_no_cut_makes_a_reading(read, kind):
    content = logs.EVERY_FORMAT[kind].encode()
    whole = read(content).sessions[0].samples.columns
    for end in range(len(content) - 60, len(content)):
        for name, values in read(content[:end]).sessions[0].samples.columns.items():
            np.testing.assert_array_equal(values, whole[name][: len(values)])


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("FILE_BYTES", 100, logs.PLAIN),
        ("LINE_BYTES", 20, logs.PLAIN),
        ("COLUMNS", 3, logs.PLAIN),
        ("ROWS", 11, logs.PLAIN),
        ("VALUES", 40, logs.PLAIN),
        ("TREND_ROWS", 3, logs.TREND),
        ("SESSIONS", 2, logs.dynon(None, None, None)),
    ],
    ids=lambda value: str(value)[:12],
)
def test_limits(read, monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Unreadable, match="limit of"):
        read(content)
