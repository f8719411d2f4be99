import io
import json
import subprocess
import sys
import unicodedata
import zipfile

import pytest
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from pypdf import PdfReader
from pypdf.generic import ContentStream

from diagnostics.catalogue import label
from diagnostics.simulation.faults import Fault
from diagnostics.simulation.turbofans import cmapss_text, simulate_turbofans
from healthapp.fleet.aircraft import add_aircraft, change_aircraft
from healthapp.fleet.bounds import bounds_of, confirm_bounds, set_bound
from healthapp.fleet.components import change_component
from healthapp.fleet.installations import remove
from healthapp.health.alerts import close_many
from healthapp.health.gathering import open_alerts
from healthapp.reports.models import Kind, Report
from healthapp.reports.output import fonts
from tests.conftest import ROOT
from tests.fixtures.fleet import short_log
from tests.fixtures.reports import pdf_text, sheets_of

DEAD_CYLINDER = [Fault("dead_cylinder", cylinder=2)]


def test_it_gives_the_status_first_and_never_changes(issue, fly, aircraft, engine, manager):
    fly(0)
    fly(1, DEAD_CYLINDER)
    confirm_bounds(manager.user, bounds_of(engine), "POH revision 7")
    get = issue(aircraft=aircraft.pk)
    before = {part: get(part) for part in ("pdf", "workbook", "content")}

    text = pdf_text(before["pdf"])
    order = ["N1TEST", "Inspect", "Cylinder 2 stopped firing", "The flights behind the alerts"]
    order += [
        "Trends",
        "Occurrences per zone",
        "Not evaluated",
        "Bounds used Engine 1",
        "POH revision 7",
    ]
    places = [text.index(each) for each in [*order, "Signature"]]
    assert places == sorted(places)
    assert text.count("advice, not a release") == 1
    assert "SIMULATED" not in text
    counts = {row["Bound"]: row for row in sheets_of(before["workbook"])["Occurrences"]}
    assert counts["Cylinder not firing"]["Auto (red line)"] == 1
    assert counts["Cylinder not firing"]["Evaluated on"] == 2
    assert b"Cylinder 2 stopped firing" in get("page")

    bound = bounds_of(engine)[0]
    set_bound(manager.user, bound.allocation, bound.name, upper={"notify": 1})
    change_aircraft(manager.user, aircraft, registration="N2TEST")
    fly(2)
    assert {part: get(part) for part in before} == before
    assert b"N2TEST" not in get("page")


def test_a_component_and_the_fleet_in_the_readers_units(issue, fly, engine, analyst):
    fly(0, DEAD_CYLINDER)
    add_aircraft(None, "SIM-9", "piston", simulated=True)
    analyst.user.temperature_unit = "degC"
    analyst.user.save()

    part = pdf_text(issue(component=engine.pk)("pdf"))
    assert "°C below the others" in part
    assert "Electrical system" not in part
    fleet = pdf_text(issue()("pdf"))
    assert "1 of 2 aircraft has open alerts. The status of 1 is unknown." in fleet
    assert "SIMULATED DATA" in fleet


def test_a_simulated_upload_marks_a_real_aircrafts_report(send, aircraft, figures_of):
    send("a.csv", short_log(), aircraft=aircraft, simulated=True)
    assert "Simulated" in figures_of("maintenance", aircraft)["Summary"][0].values()


@pytest.mark.parametrize("kind", Kind.values)
def test_every_kind_can_be_made_with_no_data(issue, kind):
    get = issue(kind)
    assert "Healthy" not in json.loads(get("content"))["sections"][0]["blocks"][0]["badge"]["text"]
    text = pdf_text(get("pdf"))
    assert Kind(kind).label in text
    assert "SIMULATED" not in text
    assert Kind(kind).label.encode() in get("page")


def test_users_text_stays_text_and_every_script_prints(issue, aircraft):
    markup = '=1+1 #panic("x") *b* $x$ <script>alert(1)</script>'
    names = ["Двигатель", "Κινητήρας", "发动机", "エンジン", "엔진", "محرك", "מנוע"]
    first, second, third, *_ = aircraft.components.all()
    change_component(None, first, name=markup)
    change_component(None, second, name=" ".join(names))
    change_component(None, third, name="x" * 100)
    get = issue(aircraft=aircraft.pk)

    text = unicodedata.normalize("NFKC", pdf_text(get("pdf")))
    assert markup in text
    assert "shown as boxes" not in text
    assert set("".join(names)) <= set(text)
    reader = PdfReader(io.BytesIO(get("pdf")))
    fonts = {
        font.get_object()["/BaseFont"].partition("+")[2].partition("-")[0]
        for page in reader.pages
        for font in page["/Resources"]["/Font"].values()
    }
    assert fonts == {"SourceSansPro", "DejaVuSans", "NotoSansCJKjp"}
    shown = [
        each.original_bytes
        for operands, operator in ContentStream(reader.pages[0].get_contents(), reader).operations
        if operator in (b"TJ", b"Tj")
        for each in (operands[0] if operator == b"TJ" else operands)
        if hasattr(each, "original_bytes")
    ]
    glyphs = {run[at : at + 2] for run in shown for at in range(0, len(run), 2)}
    assert glyphs and b"\0\0" not in glyphs  # glyph 0 is the box for a missing character

    assert b"<script>alert" not in get("page")
    assert sheets_of(get("workbook"))["Components"][0]["Component"] == markup
    book = zipfile.ZipFile(io.BytesIO(get("workbook")))
    assert not any(b"<f>" in book.read(name) for name in book.namelist())


def test_another_script_takes_a_system_font_and_one_with_no_font_is_owned_up_to(
    issue, engine, tmp_path, monkeypatch
):
    """Private-use characters stand for both, as no machine has fonts for them."""
    with TTFont(fonts.main_font()) as font:
        table = CmapSubtable.newSubtable(12)
        table.platformID, table.platEncID, table.language = 3, 10, 0
        table.cmap = {0x10ABCD: "A"}
        font["cmap"].tables = [table]
        for record in font["name"].names:
            record.string = "Hangar"
        (tmp_path / ".fonts").mkdir()
        font.save(tmp_path / ".fonts" / "hangar.ttf")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(fonts, "all_fonts", fonts.all_fonts.__wrapped__)
    monkeypatch.setattr("healthapp.reports.output.pdf.all_fonts", fonts.all_fonts)
    change_component(None, engine, name="Engine \U0010abcd \U0010abce")

    pdf = issue(component=engine.pk)("pdf")
    assert b"+Hangar" in pdf
    assert "shown as boxes, as the server has no font for them (U+10ABCE)" in pdf_text(pdf)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"kind": "weather"}, "Choose one of: health"),
        ({"kind": "health", "first_day": "2024-01-01"}, "describes the present"),
        ({"kind": "mis", "first_day": "2024-02-01", "last_day": "2024-01-01"}, "start before"),
        ({"kind": "mis", "last_day": "9999-12-31"}, "and today"),
        ({"kind": "mis", "aircraft": 987654}, "No aircraft here has the id"),
    ],
)
def test_a_bad_request_names_its_cause(analyst, asked, cause):
    answer = analyst.api.post("/api/v1/reports/", asked)
    assert (answer.status_code, cause in answer.text) == (400, True)
    assert not Report.objects.exists()


def test_until_it_is_issued_the_page_shows_progress_and_there_is_no_file(analyst, engine):
    form = analyst.pages.get(f"/reports/new/?kind=health&component={engine.pk}")
    assert "A health report on N1TEST" in form.text
    page = analyst.pages.post(
        "/reports/new/", {"kind": "health", "component": engine.pk}, follow=True
    )
    assert "Waiting for a worker" in page.text
    assert analyst.api.get(f"/api/v1/reports/{Report.objects.get().pk}/pdf/").status_code == 404


def test_assess_writes_the_pdf_as_of_the_last_recording(tmp_path):
    (tmp_path / "old.csv").write_bytes(short_log(-400))
    (tmp_path / "empty.csv").touch()
    pdf = tmp_path.with_suffix(".pdf")
    command = [sys.executable, "-m", "healthapp", "assess", tmp_path, "--json", "--pdf", pdf]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, len(json.loads(done.stdout)["files"])) == (1, 2), done.stderr
    text = pdf_text(pdf.read_bytes())
    assert "Healthy No open alerts" in text
    assert "left out: empty.csv" in text
    assert "The latest flight" in text


def test_a_turbofans_report_charts_what_its_alert_is_about(send, issue):
    send("train.txt", cmapss_text(simulate_turbofans(1, seed=0)), template="turbofan-cmapss")
    alert = open_alerts().order_by("id").first()
    content = json.loads(issue(component=alert.component_id)("content"))
    sections = {section["title"]: section["blocks"][0] for section in content["sections"]}
    assert label(alert.last_finding.parameters[0]) in sections["Trends"]["charts"][0]["title"]
    assert sections["Open alerts"]["rows"][0][-1]["text"].startswith("Cycle ")


def test_an_aircraft_keeps_the_closed_alerts_of_a_part_that_left(fly, aircraft, engine, figures_of):
    fly(0, DEAD_CYLINDER)
    close_many(None, open_alerts(), "fault_confirmed", "A stuck valve")
    remove(None, engine)
    (row,) = figures_of("health", aircraft)["Closed alerts"]
    assert "Cylinder 2 stopped firing" in row["What was seen"]
