import pytest

from diagnostics import threads


@pytest.mark.parametrize(
    ("count", "smallest", "slices"), [(0, 1, 1), (10, 1, 4), (10, 4, 2), (3, 9, 1)]
)
def test_slices_cover_the_range_once_and_in_order(monkeypatch, count, smallest, slices):
    monkeypatch.setattr(threads, "core_count", lambda: 4)
    parts = threads.spread(range, count, smallest)
    assert len(parts) == slices
    assert [item for part in parts for item in part] == list(range(count))


def test_an_error_in_another_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: 2)
    with pytest.raises(ZeroDivisionError):
        threads.spread(lambda start, stop: 1 / (stop - 10), 10)
