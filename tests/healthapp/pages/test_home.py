from itertools import chain

from diagnostics.simulation.faults import Fault


def test_only_the_demo_suggests_things_and_only_those_that_the_role_may_do(
    analyst, manager, fly, settings
):
    fly(0, [Fault("dead_cylinder", cylinder=2, onset=0.6)])
    assert "Take the tour" not in manager.pages.get("/").text
    settings.DEMO = True
    tours = [each.pages.get("/").context["to_try"] for each in (analyst, manager)]
    offered = [{words: url for words, url in chain(*tour.values()) if url} for tour in tours]
    assert offered[1].keys() - offered[0].keys() == {
        "Try a new limit on past flights",
        "Add an aircraft",
        "Import past maintenance",
        "Report schedules",
        "The audit trail",
    }
    assert {analyst.pages.get(url).status_code for url in offered[0].values()} == {200}
