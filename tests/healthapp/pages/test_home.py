from diagnostics.simulation.faults import Fault


def test_only_the_demo_suggests_things_and_only_those_that_the_role_may_do(
    analyst, manager, fly, settings
):
    fly(0, [Fault("dead_cylinder", cylinder=2, onset=0.6)])
    assert "Things to try" not in manager.pages.get("/").text
    settings.DEMO = True
    offered = [dict(each.pages.get("/").context["to_try"]) for each in (analyst, manager)]
    assert offered[1].keys() - offered[0].keys() == {"Try a new limit on past flights"}
    assert {analyst.pages.get(url).status_code for url in offered[0].values()} == {200}
