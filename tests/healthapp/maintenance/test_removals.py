from healthapp.maintenance.models import Action


def test_a_removal_in_the_setup_is_work_done_and_stays_in_step(engine, manager):
    form = {"at": "2024-05-01T10:00", "removal": "unscheduled"}
    assert manager.pages.post(f"/components/{engine.pk}/remove/", form).status_code == 302
    work = Action.objects.get()
    assert (work.kind, work.removal, work.time) == ("removal", "unscheduled", work.ended.removed_at)

    def correct(**fields):
        return manager.api.patch(f"/api/v1/installations/{work.ended_id}/", fields, format="json")

    assert correct(failure_confirmed=True).status_code == 200
    assert Action.objects.get().failure_confirmed is True
    assert "Void or correct it there" in str(correct(removed_at=None).data)
    assert engine.installations.get().removed_at == work.time


def test_a_removal_of_no_kind_is_no_work(engine, manager):
    assert manager.api.post(f"/api/v1/components/{engine.pk}/remove/").data["removed_at"]
    assert not Action.objects.exists()
