from healthapp.jobs.running import run_pending
from healthapp.learning import approvals, versions
from healthapp.learning.verdicts import judge
from tests.walk.world import Visit


def visits(world):
    rig = world.rig
    model = rig.model()
    version = versions.edit(world.analyst, model, {})
    run_pending()
    approvals.approve(world.manager, version)
    pump = rig.component([{"heat": 150.0, "shake": 1.0}])
    judge(pump, list(pump.observations.all()))
    verdict = pump.verdicts.get()

    def each(role, record, *names):
        arguments = {"pk": record.pk} if record else {}
        return {name: Visit(role, **arguments) for name in names}

    return {
        **each("analyst", None, "model-list", "model-create", "model-import"),
        **each("analyst", model, "model-detail", "model-edit", "model-train", "model-label"),
        **each("analyst", model, "model-failures", "belief_rules-write"),
        **each("manager", model, "model-judge", "model-withdraw", "model-retire"),
        **each("analyst", version, "version-detail", "version-cancel", "version-export"),
        **each("manager", version, "version-approve", "api:versions-approve"),
        **each("analyst", verdict, "verdict-detail", "api:verdicts-detail"),
        **each("analyst", None, "api:models-list", "api:models-kinds", "api:models-import"),
        **each("analyst", None, "api:versions-list", "api:verdicts-list"),
        **each("analyst", model, "api:models-detail", "api:models-train", "api:models-write"),
        **each("analyst", model, "api:models-label", "api:models-ran-to-failure"),
        **each("analyst", model, "api:models-ranking", "api:models-belief-sheet"),
        **each("manager", model, "api:models-judge-earlier", "api:models-withdraw"),
        **each("analyst", model, "api:models-approvals"),
        **each("manager", model, "api:models-retire"),
        **each("analyst", version, "api:versions-detail", "api:versions-cancel"),
        **each("analyst", version, "api:versions-edit", "api:versions-try", "api:versions-export"),
        **each("analyst", pump, "api:components-opinions"),
        **each("analyst", rig.type, "api:component-types-inputs"),
    }
