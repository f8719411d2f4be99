import math
import random
from datetime import date

import pytest

from healthapp.maintenance.due.by_interval import add_months
from healthapp.maintenance.meters.meter import DAY, Mark, Meter


def meter(marks, logs=(), source="header", quantity="hours"):
    marks = [Mark(day * DAY, value, source) for day, value in marks]
    return Meter(quantity, marks, [(day * DAY, hours) for day, hours in logs])


def test_readings_govern_and_logs_only_estimate_the_rest():
    use = meter([(0, 100), (10, 125)], [(1, 21), (11, 2)]).between(0, math.inf)
    assert (use.amount, use.estimated, use.without_logs) == (27, 2, 4)


def test_a_reading_below_the_logs_still_governs():
    assert meter([(0, 100), (10, 108)], [(1, 10)]).between(0, math.inf).amount == 8


def test_logs_alone_give_nothing():
    assert meter([], [(1, 10)]).between(0, math.inf) is None


@pytest.mark.parametrize("after_change", [0.5, 9_000])
def test_a_changed_meter_neither_gives_back_hours_nor_adds_its_own(after_change):
    marks = [(0, 100), (5, 110), (6, after_change), (9, after_change + 3)]
    assert meter(marks, [(5, 1)]).between(0, math.inf).amount == 14


def test_a_counter_that_never_moves_in_the_headers_is_not_believed():
    stuck = meter([(d, 4) for d in range(5)], [(d, 1) for d in range(5)], quantity="cycles")
    assert stuck.between(0, math.inf).amount == 5


def test_the_true_use_is_never_more_than_is_counted():
    draw = random.Random(0)
    for _ in range(200):
        flown = [draw.uniform(1.1, 3) for _ in range(30)]
        read = sorted({0, 30, *draw.sample(range(30), 4)})
        logs = [(day, hours) for day, hours in enumerate(flown) if draw.random() < 0.7]
        start, end = sorted(draw.sample(range(31), 2))
        use = meter([(day, sum(flown[:day])) for day in read], logs).between(start * DAY, end * DAY)
        assert use.amount >= sum(flown[start:end]) - 1e-9
        if start in read and end in read:
            assert use.amount == pytest.approx(sum(flown[start:end]))


def test_months_end_where_the_month_does():
    assert add_months(date(2023, 10, 31), 4) == date(2024, 2, 29)
    assert add_months(date(2023, 12, 15), 12) == date(2024, 12, 15)
