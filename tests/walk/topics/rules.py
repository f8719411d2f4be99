from tests.walk.world import Visit


def visits(world):
    from healthapp.jobs.running import run_pending
    from healthapp.learning import versions

    rig = world.rig
    rig.fleet(components=4, rows=10)
    version = versions.train(None, rig.model("rules"))
    run_pending()
    return {
        "rule-add": Visit("manager", pk=version.pk),
        "rule-edit": Visit("manager", pk=version.pk, number=1),
        "rule-switch": Visit("manager", pk=version.pk, number=1),
    }
