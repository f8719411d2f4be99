import io
from datetime import UTC, datetime, timedelta

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat, wavfile

from diagnostics.readers.captures.reading import read_signals
from diagnostics.readers.captures.settings import complete
from diagnostics.readers.results import Question, Unreadable

A, B = np.random.default_rng(0).normal(0, 0.1, (2, 600)).round(4)
TIME = np.arange(600) / 12_000
KNOWN = {"sample_rate": 12_000, "rpm": 1_800}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("captures") / "file"

    def read(content, name="a", expected=False):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_signals(path, name, expected)

    return read


def written(write, *arguments, **options):
    write(buffer := io.BytesIO(), *arguments, **options)
    return buffer.getvalue()


def table(header, *columns, separator=",", digits=6):
    rows = (
        separator.join(f"{cell:.{digits}f}" for cell in row) for row in zip(*columns, strict=True)
    )
    return header + "\n".join(rows) + "\n"


def test_matlab_with_a_nested_struct(read):
    nested = {
        "rig": {"run": {"gs": A, "sr": 48_828, "rate": 25, "note": "x"}},
        "BPFO": 80,
        "BPFI": 120,
    }
    signals = read(written(savemat, nested, do_compression=True))
    (capture,) = complete(signals, {})
    assert (capture.sample_rate, capture.rpm, capture.channel) == (48_828, 1_500, "rig.run.gs")
    assert signals.orders == {"inner_race": 4.8, "outer_race": 3.2}
    np.testing.assert_allclose(capture.channels["rig.run.gs"], A, atol=1e-6)


def test_matlab_7_3_and_its_links_to_other_files(read, tmp_path):
    (other := tmp_path / "other").write_bytes(B.tobytes())
    with h5py.File(path := tmp_path / "new.mat", "w", userblock_size=512) as file:
        file["run/x"], file["run/Fs"], file["rpm"] = A[None], [[12_000.0]], [[1_800.0]]
        file["title"] = np.ones((600, 1), "u2")
        file["title"].attrs["MATLAB_class"] = np.bytes_("char")
        file.create_dataset("outside", (600,), "f8", external=[(str(other), 0, 4800)])
    signals = read(b"MATLAB 7.3" + path.read_bytes()[10:])
    assert (list(signals.channels), signals.sample_rate, signals.rpm) == (["run.x"], 12_000, 1_800)


def test_matlab_that_is_damaged_or_too_large(read, tmp_path):
    whole = bytearray(written(savemat, {"x": A}))
    whole[176:180] = b"\x7f\x7f\0\0"  # a type of number that does not exist
    with pytest.raises(Unreadable, match="damaged"):
        read(bytes(whole))
    with h5py.File(path := tmp_path / "huge.mat", "w", userblock_size=512) as file:
        file.create_dataset("x", (10**10,), "f8", chunks=(1000,))
    with pytest.raises(Unreadable, match="over the limit"):
        read(b"MATLAB 7.3" + path.read_bytes()[10:])


def test_matlab_as_published(read, real_data):
    signals = read((real_data / "bearings/as-published/105.mat").read_bytes())
    with pytest.raises(Question) as asked:
        complete(signals, {})
    assert {"sample_rate", "channel"} <= asked.value.proposal.keys() - {"rpm"}
    (capture,) = complete(signals, {"capture": {"sample_rate": 12_000, "channel": "de", "rpm": 5}})
    assert (capture.channel, capture.rpm, len(capture.channels)) == ("X105_DE_time", 1_797, 3)


@pytest.mark.parametrize(
    ("kind", "scale", "zero"), [("i2", 2**15, 0), ("u1", 128, 128), ("f4", 1, 0)]
)
def test_wav(read, kind, scale, zero):
    stereo = (np.column_stack([A, B]) * scale + zero).astype(kind)
    (capture,) = complete(read(written(wavfile.write, 8_000, stereo)), {"rpm": 900, "channel": 2})
    assert capture.sample_rate == 8_000
    np.testing.assert_allclose(capture.channels[capture.channel], B, atol=0.01)


def test_rows_of_an_array_are_channels_or_a_series(read):
    few = read(written(np.save, np.array([A, B]).T), "run 20240314_102156.npy")
    with pytest.raises(Question, match="Which channel") as asked:
        complete(few, KNOWN)
    reply = asked.value.proposal | {"layout": "captures", "unit": "m/s^2"}
    first, second = complete(few, KNOWN | {"capture": reply})
    assert first.start == datetime(2024, 3, 14, 10, 21, 56, tzinfo=UTC) < second.start
    np.testing.assert_allclose(second.channels["channel 1"], B / 9.80665, atol=1e-6)
    assert len(complete(read(written(np.save, np.tile(A, (40, 1)))), KNOWN)) == 40


@pytest.mark.parametrize(
    "array", [np.zeros((3, 3, 3)), A * 1j, np.array(["a"]), np.array([{}]), A[:0]]
)
def test_arrays_that_are_no_signal(read, array):
    with pytest.raises(Unreadable, match="numbers"):
        read(written(np.save, array))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"rpm": 1800}, "does not give the sample rate"),
        (KNOWN | {"rpm": "fast"}, "shaft speed in rpm must be"),
        (KNOWN | {"sample_rate": [1]}, "sample rate in Hz must be"),
        (KNOWN | {"unit": "psi"}, "unit must be"),
        (KNOWN | {"taken": "1/2/24"}, "Write the time"),
    ],
)
def test_a_bad_reply_is_asked_again(read, reply, cause):
    with pytest.raises(Question, match=cause):
        complete(read(written(np.save, A)), {"capture": reply})


@pytest.mark.parametrize(
    "content",
    [
        table("Time (s),Accel (g)\n", TIME, A),
        table("t [ms];x [m/s^2]\n", TIME * 1000, A * 9.80665, separator=";").replace(".", ","),
        table("", TIME, A, separator="\t"),
        table("time,a\n", TIME, A, digits=4),
        table("Bench 4\nSample rate: 12 kHz\nRPM, 1800\n\nsensor\n", A),
        table("# fs = 12000\nindex,ch1,rpm\n", np.arange(600), A, np.full(600, 1800)),
        "time,accel\n"
        + "".join(
            f"{datetime(2024, 1, 2) + timedelta(seconds=t):%Y-%m-%d %H:%M:%S.%f},{a}\n"
            for t, a in zip(TIME, A, strict=True)
        ),
    ],
    ids=["plain", "european", "no header", "rounded", "preamble", "counter", "timestamps"],
)
def test_tables(read, content):
    (capture,) = complete(read(content), {"rpm": 1_800})
    assert capture.sample_rate == pytest.approx(12_000, rel=1e-4)
    np.testing.assert_allclose(capture.channels[capture.channel], A, atol=1e-5)


@pytest.mark.parametrize("expected", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        table("Time (s),Oil Temp,RPM\n", TIME * 12_000, A, B),
        table("cycle,vibration\n", np.arange(600), A),
        table("rms,kurtosis\n", A, B),
        "date,vibration\n" + "".join(f"{1400 + n}-01-01,{a}\n" for n, a in enumerate(A, 500)),
    ],
    ids=["log", "cycles", "levels", "dates"],
)
def test_logs_and_trend_tables_are_left_alone(read, content, expected):
    assert read(content, expected=expected) is None


def test_a_table_without_a_clock_is_a_capture_when_sent_for_a_bearing(read):
    content = table("left,right\n", A, B)
    assert read(content) is None
    assert list(read(content, expected=True).channels) == ["left", "right"]


def test_a_bad_first_cell_does_not_hide_a_channel(read):
    content = table("time,x,y\n0,#ERR,1\n", TIME[1:], A[1:], B[1:])
    assert list(read(content).channels) == ["x", "y"]


def test_gaps_are_refused(read):
    with pytest.raises(Unreadable, match="uneven, most of all at sample 401"):
        read(table("time,x\n", TIME + 0.01 * (np.arange(600) >= 400), A))
    with pytest.raises(Unreadable, match="not finite"):
        read(table("accel\n", np.r_[A, np.nan, B]))


WHOLE = [
    written(np.save, A),
    written(wavfile.write, 8_000, (A * 9_000).astype("i2")),
    table("fs: 12000\ntime,x,rpm\n", TIME, A, B).encode(),
]


@pytest.mark.parametrize("whole", WHOLE, ids=["npy", "wav", "csv"])
@given(place=st.integers(0, 130), junk=st.binary(max_size=4), cut=st.integers(0, 9_000))
def test_damage_gives_a_capture_a_question_or_a_refusal(read, whole, place, junk, cut):
    damaged = (whole[:place] + junk + whole[place + len(junk) :])[: len(whole) - cut]
    try:
        signals = read(damaged, expected=True)
        captures = complete(signals, KNOWN) if signals else []
    except (Question, Unreadable) as error:
        assert str(error).endswith((".", "?"))
    else:
        assert all(each.channels[each.channel].dtype == np.float32 for each in captures)


@pytest.mark.parametrize(
    ("header", "start"),
    [("Time,RPM", 45482.6), ("Time,Oil Temp (degC)", 0.6), ("Time (days),Wear", 0.6)],
)
def test_a_log_whose_times_a_spreadsheet_keeps_in_days_is_no_capture(tmp_path, header, start):
    rows = "".join(f"{start + at / 86400:.10f},{100 + at % 7}\n" for at in range(100))
    (path := tmp_path / "log.csv").write_text(f"{header}\n{rows}")
    assert read_signals(path, path.name) is None
