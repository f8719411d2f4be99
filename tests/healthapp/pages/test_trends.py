import pytest
from django.urls import reverse

from diagnostics.simulation.faults import Fault

HOT = [Fault("hot_cylinder", 40, cylinder=3)]


@pytest.fixture
def hot_engine(engine, fly):
    for day in range(4):
        fly(day, HOT if day == 3 else [])
    return engine


def url(name, component):
    return reverse(name, args=[component.pk])


def test_the_page_says_what_it_needs(analyst, engine, fly):
    assert "nothing to plot yet" in analyst.pages.get(url("component-trend", engine)).text
    fly(0)
    page = analyst.pages.get(url("component-trend", engine), {"parameter": "unheard of"}).text
    assert "Needs three earlier flights to compare with, and has 0." in page
    assert "Reset the baseline" not in page


def test_the_api_gives_points_bands_and_findings(analyst, hot_engine):
    address = url("api:components-trend", hot_engine)
    trend = analyst.api.get(address).json()
    assert (trend["parameter"], trend["statistic"], trend["unit"]) == ("cht", "cruise", "degF")
    assert "Cylinder 3's CHT was" in trend["findings"][0]["message"]
    assert 500 in [bound["upper"].get("auto") for bound in trend["bounds"]]
    points = trend["lines"][2]["points"]
    assert [point["zone"] for point in points] == ["safe"] * 3 + ["notify"]
    assert points[0]["expected"] is None
    assert points[3]["value"] > points[3]["expected"][1]
    oil = analyst.api.get(address, {"parameter": "oil_pressure", "statistic": "min", "last": 2})
    assert [(line["name"], len(line["points"])) for line in oil.json()["lines"]] == [
        ("oil_pressure.min", 2)
    ]
    refused = analyst.api.get(address, {"parameter": "torque"})
    assert refused.status_code == 400
    assert "Choose from: cht" in refused.text


def test_the_chart_is_in_the_readers_units_with_no_more_queries_for_more_flights(
    analyst, hot_engine, fly, django_assert_max_num_queries
):
    analyst.user.temperature_unit = "degC"
    analyst.user.save()
    analyst.pages.get(url("component-trend", hot_engine))  # logs in
    with django_assert_max_num_queries(15) as first:
        analyst.pages.get(url("component-trend", hot_engine))
    fly(4, HOT)
    with django_assert_max_num_queries(len(first)):
        page = analyst.pages.get(url("component-trend", hot_engine))
    _, figure = page.context["charts"][2]
    assert figure["layout"]["yaxis"]["title"]["text"] == "°C"
    assert all(150 < y < 230 for trace in figure["data"] for y in trace["y"])


def test_a_manager_accepts_one_cylinder_as_normal(manager, hot_engine, fly, run_jobs):
    time = f"{hot_engine.observations.last().time:%Y-%m-%d %H:%M}"
    form = {"kind": "accepted", "time": time, "parameters": ["cht3"], "note": "New probe"}
    page = manager.pages.post(url("component-reset", hot_engine), form, follow=True)
    assert "New probe" in page.text
    marked = [
        line.label
        for line, figure in page.context["charts"]
        for shape in figure["layout"]["shapes"]
        if shape["label"]["text"] == "Accepted as normal"
    ]
    assert marked == ["CHT 3"]
    run_jobs()
    fly(4, HOT)
    assert not hot_engine.findings.filter(superseded_at=None, kind="deviation").exists()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [({"parameters": ["chtt"]}, "no parameter"), ({"time": "2999-01-01T00:00Z"}, "future")],
)
def test_a_reset_that_would_do_nothing_is_refused(manager, engine, fly, wrong, cause):
    fly(0)
    answer = manager.api.post(url("api:components-reset", engine), {"kind": "repair", **wrong})
    assert answer.status_code == 400
    assert cause in answer.text


def test_a_reset_among_undated_rows_is_placed_by_cycle(manager, engine, send, run_jobs):
    rows = "".join(f"{n},{70 + n % 3 - 20 * (n > 15)}\n" for n in range(1, 21))
    send("oil.csv", "cycle,oil_pressure (psi)\n" + rows, component=engine)
    assert "Oil pressure has been down by" in manager.pages.get(url("component-trend", engine)).text
    answer = manager.api.post(url("api:components-reset", engine), {"kind": "accepted"})
    assert (answer.status_code, answer.json()["cycle"]) == (201, 20)
    manager.api.post(url("api:components-reset", engine), {"kind": "accepted", "cycle": 15})
    run_jobs()
    assert manager.api.get(url("api:components-trend", engine)).json()["findings"] == []


def test_a_point_opens_its_flight(page, log_in, analyst, hot_engine, assert_accessible):
    log_in(analyst)
    page.goto(url("component-trend", hot_engine))
    point = page.locator(".chart.drawn").first.locator(".scatterlayer .point").last
    point.wait_for()
    assert_accessible()
    point.click(force=True)
    page.wait_for_url(
        "**" + reverse("recording-detail", args=[hot_engine.observations.last().recording_id])
    )


def test_a_lasting_change_opens_on_its_size_under_like_conditions(analyst, hot_engine, fly):
    for day in range(4, 8):
        fly(day, HOT)
    trend = analyst.api.get(url("api:components-trend", hot_engine)).json()
    assert (trend["statistic"], trend["unit"], trend["bounds"]) == ("change", "delta_degF", [])
    latest = [line["points"][-1]["value"] for line in trend["lines"]]
    assert latest == pytest.approx([0, 0, 40, 0, 0], abs=12)


def test_an_alert_leads_to_the_trend_of_its_own_parameter(analyst, engine, fly):
    fly(0, [Fault("dead_cylinder", cylinder=2, onset=0.6)])
    page = analyst.pages.get(url("alert-detail", engine.alerts.get(zone="auto"))).text
    assert url("component-trend", engine) + "?parameter=egt" in page
