"""What people do from start to finish, in Chromium, against a real `up` with a real mail server."""

import re

import pytest
from playwright.sync_api import expect

from diagnostics.simulation.faults import Fault
from tests.fixtures.fleet import short_log
from tests.fixtures.processes import wait_until
from tests.fixtures.reports import pdf_text

PASSWORD = "seven cylinders humming"
PATIENCE = 120_000  # milliseconds: the worker may have kernels to compile
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const options = { dataTransfer, bubbles: true, cancelable: true };
    document.getElementById("drop").dispatchEvent(new DragEvent("drop", options));
}"""


@pytest.fixture
def server(start_server, mail_server, settings):
    return start_server(EMAIL_URL=f"smtp://127.0.0.1:{settings.EMAIL_PORT}")


@pytest.fixture
def visitor(chromium, server):
    """Opens a page with a session of its own."""
    contexts, errors = [], []

    def visitor():
        size = {"width": 1360, "height": 900}
        contexts.append(
            chromium.new_context(base_url=server.url, viewport=size, timezone_id="Asia/Tokyo")
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield visitor
    for context in contexts:
        context.close()
    assert not errors


def press(page, name):
    main = page.locator("main")
    button = main.get_by_role("button", name=name, exact=True)
    button.or_(main.get_by_role("link", name=name, exact=True)).first.click()
    page.wait_for_load_state()


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"main [name={name}]").fill(value)


def sees(page, text):
    page.locator("main").get_by_text(text).first.wait_for()


def sign_up(page, name, button):
    fill(page, username=name, password=PASSWORD, again=PASSWORD)
    press(page, button)


def upload_a_dead_cylinder(page):
    page.goto("/aircraft/add/")
    fill(page, registration="N1TEST")
    page.get_by_label("Template").select_option("cessna-172s")
    page.locator("main form button").click()
    press(page, "Upload logs")
    log = short_log(28, [Fault("dead_cylinder", cylinder=2)])
    page.evaluate(DROP, ["log.csv", log.decode("latin-1")])
    sees(page, "log.csv")
    press(page, "Upload")
    sees(page, "Cylinder 2 stopped firing")
    expect(page.locator("#state")).to_have_text("Done", timeout=PATIENCE)


def zoom(page):
    span = (
        "() => document.getElementById('flight-chart').layout.xaxis.range.reduce((a, b) => b - a)"
    )
    panel = page.locator("#flight-chart.drawn .nsewdrag").first
    panel.scroll_into_view_if_needed()
    whole, box = page.evaluate(span), panel.bounding_box()
    middle = box["y"] + box["height"] / 2
    with page.expect_response(re.compile("start=")) as detail:
        page.mouse.move(box["x"] + 0.4 * box["width"], middle)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.6 * box["width"], middle, steps=4)
        page.mouse.up()
    assert detail.value.ok
    assert page.evaluate(span) == pytest.approx(0.2 * whole, rel=0.1)


def test_from_registration_to_the_pdf(server, visitor):
    admin, page = visitor(), visitor()
    admin.goto(server.first_admin_link)
    sign_up(admin, "admin", "Create the admin")

    page.goto("/")
    press(page, "Register")
    sign_up(page, "chief", "Register")
    admin.goto("/users/")
    press(admin, "Approve")
    admin.get_by_role("radio", name=re.compile("^Manager")).check()
    press(admin, "Approve")
    fill(page, username="chief", password=PASSWORD)
    press(page, "Log in")

    upload_a_dead_cylinder(page)
    page.locator("main a[href^='/flights/']").first.click()
    zoom(page)

    press(page, "N1TEST")
    press(page, "Health report")
    press(page, "Make the report")
    sees(page, "The flights behind the alerts")
    page.wait_for_function("() => document.querySelector('.report img').naturalWidth > 0")
    with page.expect_download() as download:
        press(page, "Download PDF")
    assert "Inspect Engine 1: Cylinder 2 stopped" in pdf_text(download.value.path().read_bytes())


def test_from_an_upload_to_a_closed_alert_and_the_next_scheduled_report(
    server, visitor, mail_server
):
    page = visitor()
    page.goto(server.first_admin_link)
    sign_up(page, "admin", "Create the admin")
    upload_a_dead_cylinder(page)

    page.goto("/alerts/")
    page.locator("tr", has_text="stopped firing").locator("a[href^='/alerts/']").first.click()
    alert = page.url
    press(page, "Acknowledge")
    press(page, "Record work")
    page.get_by_role("radio", name="Repair").check()
    page.get_by_label("What was found and done").fill("Cleaned the injector")
    page.get_by_label("Close the ticked alerts as").select_option("fault_confirmed")
    press(page, "Record the work")
    page.goto(alert)
    sees(page, "Fault confirmed")

    page.goto("/schedules/")
    press(page, "Add a schedule")
    page.get_by_role("radio", name="Maintenance").check()
    page.get_by_label("Repeat").select_option("daily")
    fill(page, at="06:45", recipients="chief@example.org")
    sees(page, "06:45 JST")
    press(page, "Save")
    sees(page, "It has not run yet")
    # Its time comes, and the server's own scheduler does the rest.
    server.python(
        "from django.utils.timezone import now\n"
        "from healthapp.reports.models import Schedule\n"
        "Schedule.objects.update(next_run_at=now())"
    )
    mail = wait_until(lambda: mail_server.received, "the report's mail")[0]
    text = pdf_text(next(mail.iter_attachments()).get_content())
    assert "Cleaned the injector" in text
    assert "stopped firing" not in text
    page.reload()
    sees(page, "Sent to chief@example.org")
