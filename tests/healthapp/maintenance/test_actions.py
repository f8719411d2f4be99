import pytest
from django.core.exceptions import ValidationError

from healthapp.fleet import installations
from healthapp.fleet.models import BaselineReset, Component
from healthapp.maintenance import actions
from healthapp.maintenance.due.store import due_list
from healthapp.maintenance.fixes import fix_of
from healthapp.maintenance.intervals import add_interval
from healthapp.maintenance.models import Action, Reading
from healthapp.recordings.labels import label_observations
from healthapp.recordings.typed_readings import type_readings
from tests.fixtures.fleet import FIRST_DAY


def replace(shop, days_ago=5, part=None, **fields):
    usual = {"removal": "unscheduled", "serial_number": "NEW-1"}
    return actions.record(
        None, part or shop.pump, "replacement", shop.ago(days_ago), **usual | fields
    )


def labels(pump):
    return list(pump.observations.filter(counted=True).values_list("label", flat=True))


def on_board(shop):
    return [each.serial_number for each in shop.aircraft.components.all()]


def test_a_replacement_moves_the_installations_and_starts_the_new_parts_count(shop):
    add_interval(None, component_type=shop.type, name="Oil", hours=50, days=90, meter="engine")
    action = replace(shop, hours=100, hours_since_new=0)
    shop.log(2, 3)
    new = action.replacement
    assert on_board(shop) == ["NEW-1"] and action.aircraft == shop.aircraft
    assert shop.pump.installations.get().removed_at == new.installations.get().installed_at
    assert [(each.kind, each.time) for each in new.resets.all()] == [("replacement", action.time)]
    assert [(each.component, each.hours_left) for each in due_list()] == [(new, 47)]


def test_a_refused_replacement_changes_nothing(shop):
    elsewhere = shop.add_pump(shop.add_aircraft())
    with pytest.raises(ValidationError, match="still installed"):
        replace(shop, serial_number=elsewhere.serial_number.lower())
    with pytest.raises(ValidationError, match="hours_since_new"):
        replace(shop, hours_since_new=-1)
    assert on_board(shop) == [shop.pump.serial_number]
    assert (Action.objects.count(), Component.objects.count()) == (0, 2)


def test_only_a_confirmed_failure_is_a_label_and_it_follows_late_data(shop):
    shop.wear(1, 9)
    shop.wear(1, 8)
    label_observations(None, [shop.pump.observations.last()], "worn")
    action = replace(shop)
    assert labels(shop.pump) == ["", "worn"]
    actions.correct(None, action, failure_confirmed=True)
    assert labels(shop.pump) == ["", "failed"]
    shop.wear(1, 6)
    due_list()
    assert labels(shop.pump) == ["", "worn", "failed"]
    actions.correct(None, action, failure_confirmed=False)
    assert labels(shop.pump) == ["", "worn", ""]
    assert shop.pump.installations.get().failure_confirmed is False


def test_a_failure_confirmed_on_the_installation_is_the_same(shop):
    shop.wear(1, 9)
    action = replace(shop)
    due_list()
    installations.change_installation(None, action.ended, failure_confirmed=True)
    due_list()
    assert labels(shop.pump) == ["failed"] and Action.objects.get().failure_confirmed


def test_a_part_that_was_never_installed_can_fail(shop):
    unit = shop.add_pump()
    shop.wear(1, 9, unit)
    actions.record(None, unit, "removal", removal="unscheduled", failure_confirmed=True)
    assert labels(unit) == ["failed"]


def test_voiding_takes_everything_back_and_keeps_the_entry(shop):
    shop.wear(1, 9)
    action = replace(shop, failure_confirmed=True, hours=100, hours_since_new=0)
    later = replace(shop, 2, action.replacement, serial_number="NEW-2")
    with pytest.raises(ValidationError, match="Void that first"):
        actions.void(None, Action.objects.get(pk=action.pk), "Wrong aircraft.")
    for each in (later, action):
        actions.void(None, each, "Wrong aircraft.")
    assert on_board(shop) == [shop.pump.serial_number] and labels(shop.pump) == [""]
    assert not BaselineReset.objects.exists() and not Reading.objects.filter(voided_at=None)
    assert (Action.objects.count(), actions.standing().count()) == (2, 0)
    with pytest.raises(ValidationError, match="is void"):
        actions.correct(None, action, description="x")


@pytest.mark.parametrize("days_ago", [3, 7])
def test_a_corrected_date_moves_all_that_followed_from_it(shop, days_ago):
    action = replace(shop, hours=100, hours_since_new=0)
    actions.correct(None, action, time=shop.ago(days_ago), hours=101)
    new, readings = action.replacement, Reading.objects.filter(voided_at=None)
    times = {shop.pump.installations.get().removed_at, new.installations.get().installed_at}
    times |= {new.resets.get().time, *(each.time for each in readings)}
    assert times == {shop.ago(days_ago)}
    assert sorted(each.hours for each in readings) == [0, 101]


def test_a_repair_resets_only_its_alerts_parameters_and_the_next_flights_judge_it(shop):
    alert = shop.wear(21, 25)
    action = actions.record(
        None, shop.pump, "repair", shop.ago(20), alerts=[alert], close_as="fault_confirmed"
    )
    assert [(each.kind, each.parameters) for each in shop.pump.resets.all()] == [
        ("repair", ["wear"])
    ]
    assert fix_of(action).state == "waiting"
    shop.wear(31, 19, name="noise")
    assert fix_of(action).sentence == "It could not be checked on the 1 flight since."
    shop.wear(1, 18)
    assert (fix_of(action).state, fix_of(action).clean_flights) == ("holding", 1)
    for days in range(17, 8, -1):
        shop.wear(1, days)
    assert fix_of(action).state == "held"
    again = shop.wear(21, 2)
    assert (fix_of(action).state, fix_of(action).finding.alert) == ("came_back", again)


def test_a_replacement_is_judged_on_the_part_that_was_fitted(shop):
    action = replace(shop, alerts=[shop.wear(21, 9)])
    shop.wear(1, 2, action.replacement)
    assert fix_of(action).state == "holding"


def test_a_new_cylinder_resets_its_own_temperatures_alone(engine, fly):
    from diagnostics.simulation.faults import Fault

    fly(0, [Fault("dead_cylinder", cylinder=2, onset=0.5)])
    alert, done = engine.alerts.filter(kind="limit").first(), FIRST_DAY.replace(hour=20)
    action = actions.record(None, engine, "repair", done, alerts=[alert], part_renewed=True)
    reset = engine.resets.get()
    assert (reset.kind, reset.parameters) == ("replacement", ["cht2", "egt2"])
    fly(1)
    assert fix_of(action).state == "holding"


def test_a_cylinder_that_is_a_component_resets_its_engine_in_part(shop):
    replace(shop, part=shop.add_pump(parent=shop.pump, position="cylinder3"))
    assert shop.pump.resets.get().parameters == ["cht3", "egt3"]


def test_an_analyst_records_repairs_and_no_more(shop, analyst):
    alert, by_manager = shop.wear(21, 9), replace(shop, part=shop.add_pump(shop.add_aircraft()))
    work = {"component": shop.pump.pk, "kind": "repair", "alerts": [alert.pk]}
    refused = [{"kind": "removal"}, {"kind": "replacement"}, {"part_renewed": True}]
    for more in [*refused, {"close_as": "sensor"}]:
        assert analyst.api.post("/api/v1/actions/", work | more).status_code == 403
    theirs = f"/api/v1/actions/{by_manager.pk}/"
    assert analyst.api.patch(theirs, {"failure_confirmed": True}).status_code == 403
    assert analyst.api.post(f"{theirs}void/", {"reason": "x"}).status_code == 403
    assert analyst.pages.post(f"/work/{by_manager.pk}/void/", {"reason": "x"}).status_code == 403
    page = analyst.pages.post(f"/work/record/?alert={alert.pk}", {"kind": "removal"})
    assert "not one of the available" in page.text and not shop.pump.actions.exists()
    made = analyst.api.post("/api/v1/actions/", work).data
    assert (made["parameters"], made["fix"]["state"]) == (["wear"], "waiting")
    own = f"/api/v1/actions/{made['id']}/"
    assert analyst.api.patch(own, {"part_renewed": True}).status_code == 403


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"time": "2999-01-01T00:00Z"}, "future"),
        ({"kind": "removal"}, "scheduled"),
        ({"failure_confirmed": True}, "Only a removal"),
        ({"parameters": ["cht9"]}, "no parameter"),
        ({"hours": "NaN"}, "number"),
        ({"close_as": "sensor"}, "None of the alerts"),
        ({"kind": "replacement", "removal": "scheduled"}, "serial number"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_cause(shop, manager, wrong, cause):
    work = {"component": shop.pump.pk, "kind": "repair"}
    answer = manager.api.post("/api/v1/actions/", work | wrong)
    assert answer.status_code == 400 and cause in str(answer.data)
    assert not Action.objects.exists() and len(on_board(shop)) == 1


def test_from_an_alert_to_a_closed_alert_and_the_shops_finding_in_pages(shop, manager):
    alert = shop.wear(31, 9)
    form = {"kind": "replacement", "removal": "unscheduled", "serial_number": "NEW-1"}
    form |= {"alerts": [alert.pk], "description": "<i>Seized", "meter": "engine1", "hours": 10}
    url = f"/work/record/?component={shop.pump.pk}&alert={alert.pk}"
    page = manager.pages.post(url, form | {"close_as": "fault_confirmed"}, follow=True).text
    alert.refresh_from_db()
    assert alert.outcome == "fault_confirmed" and "Add the shop's finding" in page
    page = manager.pages.get(f"/alerts/{alert.pk}/").text
    assert "No flight or capture has been uploaded since." in page and "<i>Seized" not in page
    assert "&lt;i&gt;Seized" in manager.pages.get("/work/?show=shop").text

    action = Action.objects.get()
    form |= {"time": f"{action.time:%Y-%m-%dT%H:%M}", "failure_confirmed": "true"}
    form |= {"parameters": ["wear"]}
    page = manager.pages.post(f"/work/{action.pk}/correct/", form, follow=True).text
    assert "Failure confirmed: “” became “yes”" in page and labels(shop.pump) == ["failed"]
    assert Action.objects.get().time == action.time


def test_a_reading_that_came_with_work_is_changed_only_as_that_work_is(shop, analyst, manager):
    action = replace(shop, hours=100, hours_since_new=0)
    total, meter = (f"/api/v1/meter-readings/{each.pk}/void/" for each in action.readings.all())
    assert [analyst.api.post(url).status_code for url in (total, meter)] == [403, 403]
    assert "/void/" not in analyst.pages.get("/due/meters/").text
    assert manager.pages.get("/due/meters/").text.count("/void/") == 1
    assert "Correct that entry" in str(manager.api.post(meter).data)
    assert manager.api.post(total).status_code == 200
    assert action.readings.get(voided_at=None).hours == 100


def test_only_a_twin_has_a_second_engines_meter(shop, analyst):
    def offered():
        forms = [f"/work/record/?component={shop.pump.pk}", "/due/meters/read/"]
        return ['value="engine2"' in analyst.pages.get(url).text for url in forms]

    def read():
        reading = {"aircraft": shop.aircraft.pk, "meter": "engine2", "hours": 5}
        return analyst.api.post("/api/v1/meter-readings/", reading)

    assert offered() == [False, False]
    assert read().data == {"meter": ["N1 has no engine 2."]}
    shop.add_pump(shop.aircraft, "engine2")
    assert offered() == [True, True] and read().status_code == 201


def test_an_alert_on_rows_without_dates_was_last_seen_at_a_cycle(shop, analyst):
    unit = shop.add_pump()
    type_readings(None, unit, {"wear": 31}, cycle=17)
    shop.run_jobs()
    assert "Cycle 17" in analyst.pages.get("/alerts/").text


def test_an_analysts_repair_waits_for_the_manager_until_the_fault_returns(shop, analyst, manager):
    alert, waiting = shop.wear(31, 9), "Alerts to close after work"
    assert waiting not in manager.pages.get("/").text
    action = actions.record(
        analyst.user, shop.pump, "repair", shop.ago(5), alerts=[alert], description="New seal"
    )
    assert waiting in manager.pages.get("/").text and waiting not in analyst.pages.get("/").text
    assert f"/alerts/{alert.pk}/" in manager.pages.get("/alerts/?show=worked").text
    close = f"/alerts/close/?alerts={alert.pk}"
    assert close in manager.pages.get(f"/work/{action.pk}/").text
    assert "Repair of Pump. New seal</textarea>" in manager.pages.get(close).text
    shop.wear(31, 2)
    assert waiting not in manager.pages.get("/").text


def test_a_repair_says_nothing_of_an_alert_on_another_parameter(shop):
    shop.wear(1, 10)
    actions.record(None, shop.pump, "repair", shop.ago(5), parameters=["wear"])
    assert shop.wear(21, 9).predates_repair
    assert not shop.wear(21, 8, name="noise").predates_repair


@pytest.mark.parametrize("came_back", [False, True])
def test_voiding_a_repair_brings_back_the_red_line_that_it_closed(shop, came_back):
    alert = shop.wear(31, 9)
    action = actions.record(
        None, shop.pump, "repair", shop.ago(5), alerts=[alert], close_as="fault_confirmed"
    )
    holder = shop.wear(11, 2) if came_back else alert
    assert not due_list()
    actions.void(None, action, "It was the other pump.")
    shop.run_jobs()
    shop.pump.refresh_from_db()
    still_open = shop.pump.alerts.get(closed_at=None)
    assert (still_open, still_open.zone, shop.pump.status) == (holder, "auto", "inspect")
    assert [each.state for each in due_list()] == ["now"]


def test_voiding_a_second_entry_of_the_same_repair_leaves_its_alert_closed(shop):
    work = {"alerts": [shop.wear(31, 9)]}
    twice = actions.record(None, shop.pump, "repair", **work)
    actions.record(None, shop.pump, "repair", **work, close_as="fault_confirmed")
    actions.void(None, twice, "Entered twice.")
    assert not shop.pump.alerts.filter(closed_at=None)


@pytest.mark.parametrize(("voided", "is_open"), [("repair", True), ("inspection", False)])
def test_the_inspection_that_found_a_fault_does_not_stand_in_for_its_repair(shop, voided, is_open):
    alert = shop.wear(31, 9)
    done = {
        kind: actions.record(None, shop.pump, kind, alerts=[alert], close_as=outcome)
        for kind, outcome in (("inspection", ""), ("repair", "fault_confirmed"))
    }
    actions.void(None, done[voided], "It was the other pump.")
    assert shop.pump.alerts.filter(closed_at=None).exists() == is_open


def test_voiding_work_leaves_closed_an_alert_whose_limit_was_wrong(shop):
    work = {"alerts": [shop.wear(31, 9)], "close_as": "limit_was_wrong"}
    actions.void(None, actions.record(None, shop.pump, "inspection", **work), "The other pump.")
    assert not shop.pump.alerts.filter(closed_at=None)
