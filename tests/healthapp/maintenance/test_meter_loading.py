import numpy as np
import pytest

from healthapp.maintenance.meters.loading import Meters, marks_around
from healthapp.maintenance.models import Reading


def neighbours(marks, time):
    moment = time.timestamp()
    return [m for m in marks if m.time <= moment][-1:], [m for m in marks if m.time > moment][:1]


def typed(shop, days_ago, **figures):
    return Reading(aircraft=shop.aircraft, meter="engine1", time=shop.ago(days_ago), **figures)


@pytest.mark.parametrize("seed", range(3))
def test_a_reading_has_the_neighbours_that_the_whole_history_gives(shop, seed):
    random, hours = np.random.default_rng(seed), 100.0
    for days_ago in range(30, 0, -1):
        hours += random.choice([0, 2])  # a header that stays as it was is stuck
        kind = random.choice(["header", "bare log", "typed", "cycles"], p=[0.5, 0.2, 0.2, 0.1])
        if kind in ("header", "bare log"):
            shop.log(days_ago, 2, **{"engine1_hours": hours} if kind == "header" else {})
        else:
            typed(shop, days_ago, **{"hours": hours} if kind == "typed" else {"cycles": 7}).save()
    every = Meters([shop.aircraft.pk]).get(shop.aircraft.pk, "engine1", "hours").marks
    for days_ago in np.arange(0, 32, 1.5).tolist():
        new = typed(shop, days_ago)
        assert neighbours(marks_around(new, "hours"), new.time) == neighbours(every, new.time)


def test_checking_a_reading_does_not_load_the_whole_history(shop):
    for days_ago in range(1, 11):
        typed(shop, days_ago, hours=100 - days_ago).save()
    assert [mark.value for mark in marks_around(typed(shop, 5.5), "hours")] == [94, 95]
