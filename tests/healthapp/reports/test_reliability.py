"""Worked examples, from installations and meter readings to the workbook's cells."""

from datetime import UTC, datetime, timedelta

import pytest
from pytest import approx

from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.component_types import add_type
from healthapp.fleet.components import add_component
from healthapp.fleet.installations import install, move, remove
from healthapp.maintenance.meters.readings import add_reading
from healthapp.recordings.models import Recording
from tests.fixtures.fleet import FIRST_DAY
from tests.fixtures.reports import pdf_text


def month(number):
    return datetime(2024, number, 1, tzinfo=UTC)


@pytest.fixture
def magneto(db):
    kind = add_type(None, "Magneto", code="7414")
    return lambda: add_component(None, kind, "Magneto")


@pytest.fixture
def half_year(magneto):
    """From January to June A flies 100 h a month and B 50, and then neither flies.

    The first magneto runs 300 h on A and 150 on B. The second fails on B after 150 h. The third
    runs 200 h on A, and is removed with no fault found.
    """
    a, b = add_aircraft(None, "A"), add_aircraft(None, "B")
    for aircraft, monthly in ((a, 100), (b, 50)):
        for number in range(1, 11):
            hours = 1000 + monthly * min(number - 1, 6)
            add_reading(None, aircraft=aircraft, meter="airframe", hours=hours, time=month(number))
    first, second, third = magneto(), magneto(), magneto()
    install(None, first, "magneto", a)
    install(None, second, "magneto", b)
    remove(None, second, month(4), "unscheduled", failure_confirmed=True)
    move(None, first, "magneto", b, at=month(4))
    install(None, third, "magneto", a, at=month(4))
    remove(None, third, month(6), "unscheduled", failure_confirmed=False)
    return a, b


def test_a_part_that_moved_counts_its_hours_on_both_aircraft(half_year, figures_of):
    sheets = figures_of("reliability", start=month(1), end=month(7))
    expected = {
        "Parts": 3,
        "Hours": 800,
        "Unscheduled removals": 2,
        "Per 1,000 h": 2.5,
        "MTBUR, h": 400,
        "MTBUR, h: lower end": 1600 / 12.592,  # chi-squared at 95% with 6 degrees of freedom
        "MTBUR, h: upper end": 1600 / 0.7107,  # and at 5% with 4
        "MTBF, h": 800,
        "No fault found": 0.5,
    }
    for name in ("By type", "By ATA chapter"):
        assert {key: sheets[name][0][key] for key in expected} == approx(expected, rel=1e-3)
    assert sheets["By ATA chapter"][0]["Chapter"] == "ATA 74"
    assert (sheets["Weibull"][0]["Failed"], sheets["Weibull"][0]["Not failed"]) == (1, 2)


def test_one_aircraft_has_its_own_share_and_a_bound_where_nothing_failed(half_year, figures_of):
    (row,) = figures_of("reliability", half_year[0], month(1), month(7))["By type"]
    assert (row["Hours"], row["MTBUR, h"], row["MTBF, h"]) == (approx(500), approx(500), "")
    assert row["MTBF, h: lower end"] == approx(500 / 2.996, rel=1e-3)


def test_a_period_with_no_flying_has_no_rates(half_year, figures_of):
    sheets = figures_of("reliability", start=month(8), end=month(10))
    assert sheets["By type"] == sheets["Alert levels"] == []
    assert "No flying" in [row["Reliability report"] for row in sheets["Summary"]]

    remove(None, half_year[1].components.get(), month(9), "unscheduled")
    sheets = figures_of("reliability", start=month(8), end=month(10))
    (row,) = sheets["By type"]
    assert (row["Hours"], row["Per 1,000 h"], row["MTBUR, h"]) == (0, "", "")
    assert sheets["Alert levels"][0]["State"] == "No flying"


def test_logged_hours_follow_a_part_to_another_aircraft(fly, aircraft, engine, figures_of):
    other = add_aircraft(None, "N2TEST")
    move(None, engine, "engine1", other, at=FIRST_DAY + timedelta(days=1))
    fly(0)
    fly(2, aircraft=other, minutes=40)
    first, second = Recording.objects.order_by("time").values_list("running_hours", flat=True)

    def hours(scope):
        rows = figures_of("reliability", scope)["By type"]
        return next(row["Hours"] for row in rows if row["Type"] == engine.component_type.name)

    assert [hours(None), hours(aircraft), hours(other)] == approx(
        [first + second, first, second], rel=1e-3
    )


def test_a_rise_passes_the_alert_level_and_enough_failures_are_fitted(magneto, issue, figures_of):
    aircraft = add_aircraft(None, "A")
    days = [month(1) + timedelta(days=each) for each in range(151)]
    for day in (0, 150):  # 100 h in each 30 days
        add_reading(None, aircraft=aircraft, meter="airframe", hours=day / 0.3, time=days[day])
    removed = [10, 70, 122, 130, 141]
    for start, end in zip([0, *removed], removed, strict=False):
        install(None, part := magneto(), "magneto", aircraft, at=days[start])
        remove(None, part, days[end], "unscheduled", failure_confirmed=True)
    install(None, magneto(), "magneto", aircraft, at=days[141])

    sheets = figures_of("reliability", start=days[120], end=days[150])
    (row,) = sheets["Alert levels"]
    # Earlier rates of 10, 0, 10 and 0 have a mean of 5 and a standard deviation of 5.774.
    assert (row["Per 1,000 h"], row["Alert level"]) == approx((30, 16.547), rel=1e-4)
    assert (row["Earlier periods"], row["State"]) == (4, "Above the level")
    (fit,) = sheets["Weibull"]
    assert (fit["Failed"], fit["Not failed"], fit["Pattern"]) == (5, 1, "No clear link with age")
    get = issue("reliability", first_day="2024-04-30", last_day="2024-05-29")
    assert "Above alert level Magneto" in pdf_text(get("pdf"))


def test_with_too_little_history_the_verdict_does_not_reassure(half_year, figures_of):
    def summary(end):
        rows = figures_of("reliability", start=end - timedelta(30), end=end)["Summary"]
        return [row["Reliability report"] for row in rows]

    assert "No level to judge by" in summary(month(2))
    assert "No alert level passed" in summary(month(7))
