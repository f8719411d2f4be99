import pytest

from healthapp.accounts.audit import entries_about
from healthapp.jobs.presence import SCHEDULER, report_alive
from healthapp.jobs.queue import enqueue


@pytest.mark.parametrize(
    ("starter", "canceller", "status"),
    [
        ("analyst", "analyst", 200),
        ("manager", "analyst", 403),
        ("analyst", "manager", 200),
        (None, "manager", 403),
        (None, "admin", 200),
    ],
)
def test_who_may_cancel(db, request, starter, canceller, status):
    job = enqueue("work", user=starter and request.getfixturevalue(starter).user)
    api = request.getfixturevalue(canceller).api
    assert api.post(f"/api/v1/jobs/{job.pk}/cancel/").status_code == status
    state = api.get(f"/api/v1/jobs/{job.pk}/").json()["state"]
    assert (state, entries_about(job).count()) == (
        ("cancelled", 1) if status == 200 else ("queued", 0)
    )


def test_an_admin_sees_what_is_wrong_and_retries(admin, run_jobs):
    def overview():
        return admin.api.get("/api/v1/operations/").json()

    enqueue("unknown")
    run_jobs()
    assert "No worker" in overview()["problems"][0]
    report_alive("w", 2)
    assert "scheduler" in overview()["problems"][0]
    report_alive(SCHEDULER, 0)
    assert [worker["name"] for worker in overview()["workers"]] == ["w"]
    assert not any("running" in problem for problem in overview()["problems"])
    assert (overview()["failed"], overview()["queued"]) == (1, 0)
    assert "no job named unknown" in admin.pages.get("/operations/?state=failed").text
    assert admin.api.post("/api/v1/jobs/retry-failed/").json() == {"retried": 1}
    assert (overview()["failed"], overview()["queued"]) == (0, 1)


def test_a_page_follows_its_job_and_reloads_at_the_end(analyst):
    job = enqueue("work", user=analyst.user)
    assert "Waiting for a worker" in analyst.pages.get(f"/jobs/{job.pk}/progress/").text
    analyst.pages.post(f"/jobs/{job.pk}/cancel/")
    assert analyst.pages.get(f"/jobs/{job.pk}/progress/").headers["HX-Refresh"] == "true"
    assert "This was cancelled" in analyst.pages.get(f"/jobs/{job.pk}/").text
