from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from playwright.sync_api import expect

from diagnostics.simulation.faults import Fault
from healthapp.health.gathering import open_alerts
from healthapp.recordings.models import Recording, Upload


def test_a_card_goes_up_in_batches_and_a_table_is_mapped_once(
    page, log_in, analyst, aircraft, run_jobs, assert_accessible, tmp_path
):
    rows = "".join(f"{2400 + second % 9},{90 + second % 2}\n" for second in range(300))
    (tmp_path / "table.csv").write_text(f"RPM,Oil Temp\n{rows}")
    for number in range(51):
        (tmp_path / f"empty{number}.csv").touch()
    log_in(analyst)
    page.goto("/uploads/new/")
    page.get_by_label("Choose a folder").set_input_files(tmp_path)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Read 0 of 52 files")).to_be_visible()
    run_jobs()
    page.get_by_role("link", name="Answer").click()
    assert_accessible()
    page.get_by_label("Oil Temp: unit").select_option("degC")
    page.get_by_role("button", name="Import").click()
    page.wait_for_url(f"**/uploads/{Upload.objects.get().pk}/")
    run_jobs()
    expect(page.get_by_text("Where its components stand now")).to_be_visible()
    assert Recording.objects.get().parameters["engine1.oil_temperature"]["min"] == 194


def test_readings_are_typed_in_the_users_units(analyst, engine, run_jobs):
    analyst.user.temperature_unit = "degC"
    analyst.user.save()
    url = f"/components/{engine.pk}/readings/"
    assert "Give at least one reading" in analyst.pages.post(url, {}).text
    analyst.pages.post(url, {"reading_cht2": 265})
    run_jobs()
    assert engine.observations.get().values == {"cht2": 509}
    assert "CHT 2" in (home := analyst.pages.get("/").text)
    assert "265 °C" in home


def test_alerts_are_acknowledged_and_closed_together(analyst, manager, engine, fly):
    fly(0, [Fault("dead_cylinder"), Fault("jumping_probe")])
    ids = list(open_alerts().values_list("pk", flat=True))
    assert len(ids) >= 2
    analyst.pages.post(f"/alerts/{ids[0]}/acknowledge/")
    assert f"/alerts/{ids[0]}/" not in analyst.pages.get("/alerts/?show=new").text
    assert f"/alerts/{ids[1]}/" in analyst.pages.get("/alerts/?show=new").text
    analyst.pages.post("/alerts/acknowledge/", {"alerts": ids})
    assert not open_alerts().filter(acknowledged_at=None)
    assert "Select at least one" in manager.pages.get("/alerts/close/", follow=True).text
    too_long = {"alerts": "9" * 30}
    assert "Select at least one" in manager.pages.get("/alerts/close/", too_long, follow=True).text
    url = "/alerts/close/?" + "&".join(f"alerts={each}" for each in ids)
    refused = manager.pages.post(url, {"reason": "Old logs."})
    assert "Old logs." in refused.text
    manager.pages.post(url, {"outcome": "already_repaired", "reason": "Old logs."})
    assert not open_alerts().exists()


def test_no_order_of_dates_is_chosen_in_advance(analyst, engine, send):
    file = send("a.csv", "Date,Oil Temp (degF)\n05/06/2024,190\n", component=engine).files.get()
    form = analyst.pages.get(reverse("file-answer", args=[file.pk])).context["form"]
    assert (form["date_order"].value(), form["date_order"].field.required) == ("", True)


def test_a_stray_table_is_left_out_in_place_of_an_answer(analyst, aircraft, run_jobs):
    tables = {"a.csv": b"Fuel,Price\n1,2\n", "b.csv": b"Fuel,Price\n3,4\n", "c.csv": b"X,Y\n1,2\n"}
    files = [SimpleUploadedFile(*each) for each in tables.items()]
    analyst.pages.post("/uploads/new/", {"aircraft": aircraft.pk, "file": files})
    run_jobs()
    upload = Upload.objects.get()
    first, second, other = (f"files/{each.pk}/leave-out/" for each in upload.files.all())
    analyst.pages.post(f"/uploads/{first}")
    assert [each.outcome for each in upload.files.all()] == ["failed", "failed", "needs_input"]
    assert analyst.api.post(f"/api/v1/{second}").status_code == 400
    assert "Left out" in analyst.api.post(f"/api/v1/{other}").data["message"]
    assert "Done, with failures" in analyst.pages.get("/uploads/").text


def test_a_failed_cylinder_leads_from_the_home_page_to_its_own_lines(analyst, engine, fly):
    fly(0, [Fault("dead_cylinder", cylinder=3), Fault("jumping_probe")])
    alert = open_alerts().get(zone="auto")
    assert f'href="/alerts/{alert.pk}/"' in analyst.pages.get("/").text
    chart_url = analyst.pages.get(f"/alerts/{alert.pk}/").context["chart_url"]
    figure = analyst.pages.get(chart_url).context["figure"]
    assert figure["layout"]["annotations"][2]["text"] == "Engine 1: CHT, °F"
    widths = [(each["line"]["width"], each["name"]) for each in figure["data"][:4]]
    assert max(widths)[1] == "EGT 3"
    charts = analyst.pages.get(f"/components/{engine.pk}/trend/?parameter=egt").context["charts"]
    assert charts[0][0].label == "EGT 3"
