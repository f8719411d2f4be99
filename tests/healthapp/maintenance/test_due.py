import io

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from healthapp.fleet import installations
from healthapp.health import alerts
from healthapp.learning.models import Model, Verdict, Version
from healthapp.maintenance import actions, tasks
from healthapp.maintenance.due import store
from healthapp.maintenance.intervals import add_interval
from healthapp.maintenance.meters.readings import add_reading, void_reading
from healthapp.maintenance.meters.states import meters_of, total_since_new
from healthapp.maintenance.models import DueItem
from healthapp.recordings.uploads import start_upload
from healthapp.recordings.withdrawal import withdraw
from tests.fixtures.fleet import FIRST_DAY, short_log


def oil(shop, done=None, at=None, **limits):
    limits = limits or {"hours": 50}
    interval = add_interval(None, component_type=shop.type, name="Oil", meter="engine", **limits)
    if done is not None:
        actions.record(
            None, shop.pump, "inspection", shop.ago(done), hours=at, intervals=[interval]
        )
    return interval


def tach(shop, days_ago, hours, aircraft=None, **fields):
    aircraft = aircraft or shop.aircraft
    return add_reading(None, aircraft, None, "engine1", shop.ago(days_ago), hours=hours, **fields)


def test_the_date_is_forecast_from_recent_use(shop):
    oil(shop, done=40, at=100)
    tach(shop, 0, 120)
    item = shop.due()
    assert (item.hours_left, item.due_on, item.due_by) == (30, shop.day(60), "hours")
    assert (item.state, item.hours_without_logs) == ("later", 20)


@pytest.mark.parametrize(
    ("limits", "by", "days", "state"),
    [
        ({"hours": 50, "days": 50}, "calendar", 10, "soon"),
        ({"hours": 25, "days": 400}, "hours", 10, "soon"),
        ({"hours": 50, "days": 39}, "calendar", -1, "overdue"),
        ({"hours": 20, "days": 400}, "hours", 0, "overdue"),
        ({"hours": 50, "cycles": 120}, "cycles", 20, "soon"),
    ],
)
def test_whichever_comes_first(shop, limits, by, days, state):
    oil(shop, done=40, **limits)
    tach(shop, 40, 100, cycles=0)
    tach(shop, 0, 120, cycles=80)
    item = shop.due()
    assert (item.due_by, item.due_on, item.state) == (by, shop.day(days), state)


def test_with_no_reading_it_is_unknown_whatever_the_logs_hold(shop):
    shop.log(5, 3)
    oil(shop, done=10)
    item = shop.due()
    assert (item.state, item.due_on, item.hours_left) == ("unknown", None, None)
    assert "engine meter has no reading" in item.reason


def test_a_first_reading_long_after_the_work_does_not_make_it_known(shop):
    oil(shop, done=30, hours=50, days=400)
    tach(shop, 1, 120)
    assert (shop.due().state, shop.due().due_on) == ("unknown", shop.day(370))


def test_work_that_was_never_recorded_is_unknown(shop):
    oil(shop)
    tach(shop, 1, 120)
    assert shop.due().state == "unknown"


def test_old_data_is_not_taken_for_no_flying(shop):
    oil(shop, done=100, at=100)
    tach(shop, 80, 120)
    assert (shop.due().state, shop.due().due_on) == ("soon", shop.day(-50))
    assert "Read the meter" in shop.due().reason


def test_each_interval_reads_its_own_meter(shop):
    second = shop.add_pump(shop.aircraft, "engine2")
    shop.log(9, 1, engine1_hours=100, engine2_hours=500, airframe_hours=900)
    shop.log(2, 1, engine1_hours=110, engine2_hours=505, airframe_hours=912)
    both = [
        oil(shop),
        add_interval(None, component=second, name="Look", hours=50, meter="airframe"),
    ]
    actions.record(None, second, "inspection", shop.ago(9), intervals=both)
    assert shop.due("Oil", second).hours_left == 44
    assert shop.due("Look", second).hours_left == 37


def test_a_part_that_moves_keeps_its_own_hours_and_so_do_the_parts_on_it(shop):
    other, valve = shop.add_aircraft(), shop.add_pump(parent=shop.pump, position="valve")
    oil(shop, hours=2000)
    for part in (shop.pump, valve):
        add_reading(None, None, part, time=shop.ago(50), hours=1000)
    for days, first, second in ((50, 100, 7000), (20, 130, 7100), (0, 190, 7110)):
        tach(shop, days, first)
        tach(shop, days, second, other)
    installations.move(None, shop.pump, "engine1", other, at=shop.ago(20))
    assert shop.due().hours_left == shop.due(pump=valve).hours_left == 960
    assert total_since_new(shop.pump) == "1,040.0 h"

    left = shop.pump.installations.first()
    installations.change_installation(None, left, removed_at=shop.ago(50))
    assert shop.due().hours_left == shop.due(pump=valve).hours_left == 990


def test_a_mistyped_reading_is_refused_and_a_voided_one_stops_counting(shop):
    oil(shop, done=10, at=100)
    for slip in (11, 1100):
        with pytest.raises(ValidationError, match="cannot be on the meter that read 100 "):
            tach(shop, 5, slip)
    reading = tach(shop, 5, 110)
    tach(shop, 5, 0, new_meter=True)
    tach(shop, 1, 3)
    assert shop.due().hours_left == 37
    void_reading(None, reading)
    assert shop.due().hours_left == 47


def test_a_withdrawn_uploads_reading_stops_counting(engine, send):
    interval = add_interval(None, component=engine, name="Oil", hours=50, meter="engine")
    actions.record(None, engine, "inspection", FIRST_DAY, hours=100, intervals=[interval])
    assert store.due_list().get().hours_left == 50
    log = short_log(10).replace(b"#airframe_info,", b'#airframe_info, engine_hours="130.0",', 1)
    upload = send("log.csv", log, aircraft=engine.aircraft)
    item = store.due_list().get()
    assert 0.2 < item.hours_estimated < 0.6
    assert item.hours_left == pytest.approx(20 - item.hours_estimated, abs=0.011)
    withdraw(None, upload)
    assert store.due_list().get().hours_left == 50


def test_a_real_year_shows_its_hours_without_logs(real_data, db, run_jobs):
    from healthapp.fleet.aircraft import add_aircraft

    aircraft = add_aircraft(None, "N1G3X")
    logs = sorted((real_data / "logs/g3x-one-year").glob("*.csv"))
    start_upload(
        None, [(log.name, io.BytesIO(log.read_bytes())) for log in logs], aircraft=aircraft
    )
    run_jobs()
    meters = {each.name: each for each in meters_of(aircraft.pk)}
    engine = meters["Engine 1 hours"]
    assert (round(engine.advance), round(engine.logged)) == (25, 21)
    assert engine.without_logs == pytest.approx(engine.advance - engine.logged, abs=0.011)
    assert meters["Engine 1 cycles"].estimate > 26  # its header only goes from 4 to 5


def test_an_alarm_brings_the_inspection_forward_and_clean_flights_do_not_put_it_back(shop):
    oil(shop, done=1, days=100)
    shop.wear(11, 9)
    assert shop.due().due_on == shop.day(99)
    alert = shop.wear(21, 8)
    for days in (7, 6, 5):
        shop.wear(1, days)
    item = shop.due()
    assert (item.due_on, item.planned_on, item.alert) == (shop.day(7), shop.day(99), alert)
    shop.wear(31, 4)
    assert (shop.due().state, shop.due().due_on) == ("now", shop.day(0))
    alerts.close_many(None, shop.pump.alerts.filter(closed_at=None), "fault_confirmed", "Done.")
    assert shop.due().due_on == shop.day(99)


def test_an_alarm_never_delays_what_is_due_sooner(shop):
    oil(shop, done=8, days=10)
    shop.wear(21, 1)
    assert [(each.work, each.due_on) for each in store.due_list()] == [
        ("Oil", shop.day(2)),
        ("Inspect", shop.day(7)),
    ]


def test_a_short_life_brings_the_overhaul_forward_and_a_kinder_verdict_does_not_put_it_back(shop):
    overhaul = oil(shop, done=500, days=1000, kind="replacement")
    for days in range(20, -1, -2):
        shop.wear(1, days)
    model = Model.objects.create(component_type=shop.type, question="Life?", kind="life")
    model.approved = Version.objects.create(model=model, number=1)
    model.save()
    lows = [90] * 7 + [13, 60, 70, 80]
    Verdict.objects.bulk_create(
        Verdict(
            **{"model": model, "version": model.approved, "component": shop.pump, "urgency": 0},
            **{"observation": each, "order": each.order, "decided": True},
            **{"attention": low < 30, "low": low},
        )
        for each, low in zip(shop.pump.observations.all(), lows, strict=True)
    )
    item = shop.due()
    assert (item.due_by, item.due_on, item.planned_on) == ("life", shop.day(20), shop.day(500))
    assert "as short as 10 cycles. The latest is longer" in item.reason
    actions.record(None, shop.pump, "repair", intervals=[overhaul])
    assert shop.due().due_by == "calendar"


def test_the_tick_keeps_the_stored_list_fresh_in_queries_that_do_not_grow(shop):
    oil(shop, done=10, at=100)

    def queries():
        store.note_change(shop.type.components.all())
        with CaptureQueriesContext(connection) as made:
            list(store.due_list())
        return len(made)

    few = queries()
    for _ in range(8):
        shop.add_pump(shop.add_aircraft())
    shop.run_jobs()
    tasks.keep_due_list_fresh()
    shop.run_jobs()
    assert (DueItem.objects.count(), store.stale_ids()) == (9, [])
    assert queries() == few


def test_the_due_list_in_pages_and_api(shop, analyst, manager):
    other = shop.add_aircraft()
    shop.add_pump(other)
    form = {"component_type": shop.type.pk, "name": "<b>Oil", "kind": "inspection", "hours": 50}
    assert "Name the meter" in manager.pages.post("/due/intervals/add/", form).text
    manager.pages.post("/due/intervals/add/", form | {"meter": "engine"})
    interval = shop.type.intervals.get()
    work = {"component": shop.pump.pk, "kind": "inspection", "time": shop.ago(9), "hours": 100}
    analyst.api.post("/api/v1/actions/", work | {"intervals": [interval.pk]})
    reading = {"aircraft": shop.aircraft.pk, "meter": "engine1"}
    assert analyst.pages.post("/due/meters/read/", reading | {"hours": 110}).status_code == 302
    assert analyst.api.post("/api/v1/meter-readings/", reading | {"hours": 112}).status_code == 201

    (item,) = analyst.api.get(f"/api/v1/due/?aircraft={shop.aircraft.pk}").data["results"]
    assert (item["hours_left"], item["hours_without_logs"]) == (38, 12)
    for path in (f"/due/?aircraft={shop.aircraft.pk}", f"/components/{shop.pump.pk}/"):
        page = analyst.pages.get(path).text
        assert "&lt;b&gt;Oil" in page and "38.0 h" in page and "12.0 h on the meter" in page
    assert "38.0 h" not in analyst.pages.get(f"/due/?aircraft={other.pk}").text
    manager.api.patch(f"/api/v1/intervals/{interval.pk}/", {"retired": True})
    assert analyst.api.get("/api/v1/due/").data["count"] == 0
