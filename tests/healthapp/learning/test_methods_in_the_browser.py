"""From public files to approved models, with nothing but clicks."""

import re

import numpy as np
import pytest

from healthapp.jobs.models import Job


@pytest.fixture
def press(page, run_jobs):
    """Presses a button or a link, and lets the jobs that it started finish."""

    def press(name):
        controls = page.get_by_role("button", name=name, exact=True)
        controls = controls.or_(page.get_by_role("link", name=name, exact=True))
        with page.expect_navigation():
            page.locator("main").locator(controls).first.click()
        if Job.objects.filter(state__in=Job.ACTIVE).exists():
            run_jobs()
            page.reload()

    return press


def upload(page, press, path):
    page.locator("input[type=file]").first.set_input_files(path)
    press("Upload")


def some_engines(source, units, folder):
    """A whole file takes a minute, and passes through the same steps."""
    lines = [line for line in source.read_text().splitlines() if int(line.split()[0]) in units]
    (folder / source.name).write_text("\n".join(lines) + "\n")
    return folder / source.name


def start_model(page, press, component_type, kind, question):
    page.goto("/models/add/")
    page.get_by_label("Component type").select_option(label=component_type)
    page.get_by_role("radio", name=kind).check()
    press("Continue")
    page.get_by_label("Question").fill(question)


def test_nasas_files_become_a_ranked_list(
    real_data, tmp_path, page, press, log_in, manager, assert_accessible
):
    log_in(manager)
    page.goto("/uploads/new/")
    upload(page, press, some_engines(real_data / "cmapss" / "train_FD001.txt", range(9), tmp_path))
    start_model(page, press, "Turbofan (C-MAPSS)", "Remaining life", "How much life is left?")
    page.get_by_label("Learn from", exact=True).select_option("train_FD001")
    page.get_by_label("ran until it failed").check()
    press("Continue")
    press("Train")
    assert_accessible()
    press("Approve")
    press("Approve")
    page.goto("/uploads/new/")
    upload(
        page, press, some_engines(real_data / "cmapss" / "test_FD001.txt", range(15, 21), tmp_path)
    )

    page.goto("/models/")
    press("How much life is left?")
    first_page = page.locator("table").first.locator("tbody tr").all_inner_texts()
    units = [int(re.search(r"Unit (\d+)", row)[1]) for row in first_page]
    lives = [int(re.search(r"(\d+)( or more)? cycles left", row)[1]) for row in first_page]
    truth = np.loadtxt(real_data / "cmapss" / "RUL_FD001.txt")
    assert lives == sorted(lives)
    assert len(units) == 6
    assert set(units[:2]) == set(truth[14:20].argsort()[:2] + 15)

    press(f"Unit {units[0]}")
    page.locator(".opinion .chart .legendtext", has_text="90% interval").wait_for()
    assert "Since its early life" in page.locator("main").inner_text()


def test_the_landing_gear_table_becomes_rules_that_a_manager_edits(
    real_data, page, press, log_in, manager, assert_accessible
):
    log_in(manager)
    page.goto("/templates/")
    page.locator("tr", has_text="landing-gear").get_by_role("button").click()
    page.goto("/components/add/")
    page.get_by_label("Type", exact=True).select_option(label="Landing gear")
    page.get_by_label("Name").fill("Left main gear")
    press("Add the component")
    press("Upload a table or capture")
    upload(page, press, real_data / "landing-gear.csv")
    start_model(page, press, "Landing gear", "IF-THEN rules", "Does it need maintenance?")
    page.get_by_label("Grades", exact=True).fill("yes, no")
    page.get_by_label("Grades that call for attention").fill("no")
    press("Continue")
    press("Train")
    shown = page.locator("main").inner_text()
    assert "OTHERWISE no rule calls for maintenance" in shown
    assert "18 for training" in shown
    assert_accessible()

    press("Add a rule")
    page.get_by_label("If", exact=True).select_option("load")
    page.get_by_label("Comparison").first.select_option("=")
    page.get_by_label("Value").first.fill("Heavy")
    assert_accessible()
    press("Make a new version")
    assert page.locator("h1").inner_text().endswith(", version 2")
    assert "IF Load is heavy THEN maintenance is called for" in page.locator("main").inner_text()
