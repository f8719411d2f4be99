import numpy as np
import pytest

from healthapp.learning import approvals, archive, labelling, versions
from healthapp.learning.kinds.tri_training import KIND
from healthapp.recordings.models import Observation


@pytest.fixture
def version(rig, run_jobs):
    """Trained on table rows of which one in five has a label."""
    rig.fleet()
    ids = Observation.objects.values_list("pk", flat=True).order_by("pk")
    Observation.objects.exclude(pk__in=list(ids)[::5]).update(label="")
    version = versions.train(None, rig.model("tri_training"))
    run_jobs()
    version.refresh_from_db()
    return version


def test_trains_scores_and_judges(version, rig, run_jobs, analyst):
    details = version.details
    assert (version.state, details["labelled"], details["unlabelled"]) == ("ready", 24, 96)
    assert details["trial_errors"]["rows"] == 24
    assert version.scores["contenders"][0]["accuracy"] > 0.8
    page = analyst.pages.get(f"/models/versions/{version.pk}/").text
    assert "What the unlabelled rows gained" in page

    hot = rig.component([{"heat": 199.0, "shake": 1.99}, {"heat": 225.0, "shake": 2.2}])
    approvals.approve(None, version, earlier=True)
    run_jobs()
    verdict = hot.verdicts.get(latest=True)
    assert verdict.grade == "worn"
    assert verdict.reasons[0].startswith("It rests most on: Heat (⟦225|degF⟧)")


def test_keeps_the_labelled_only_model_unless_the_others_gained(version):
    state = archive.state_of(version)
    for errors, kept in ((2, "tri_training"), (3, "labelled_only"), (4, "labelled_only")):
        trial = {"rows": 24, "labelled_only": 3, "tri_training": errors}
        fitted = KIND.load(state | {"trial": trial})
        assert fitted.classifier is fitted.both[kept]


def test_disputed_rows_come_first(version, rig):
    grid = np.mgrid[150:230:25j, 1:3:25j].reshape(2, -1).T.tolist()
    rig.component([{"heat": heat, "shake": shake} for heat, shake in grid])
    disputed = [each.disputed for each in labelling.worth_labelling(version.model)]
    assert len(disputed) == 625 + 128
    assert disputed[0]
    assert disputed == sorted(disputed, reverse=True)
