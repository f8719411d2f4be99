import io

from diagnostics.simulation.faults import Fault
from healthapp.health.models import Alert, Finding
from healthapp.jobs.running import run_pending
from healthapp.recordings.models import Observation, Recording, RememberedAnswer
from healthapp.recordings.uploads import start_upload
from tests.fixtures.fleet import short_log
from tests.walk.world import Visit

READ = ["home", "aircraft-list", "component-list", "alert-list", "recording-list", "upload-list"]
LISTS = ["uploads", "files", "mappings", "recordings", "observations", "findings", "alerts"]


def visits(world):
    log = short_log(3, [Fault("dead_cylinder")], world.aircraft.registration)
    table = b"Time,Widget,RPM\n0,1,2000\n1,2,2100\n2,3,2200\n"
    sources = [("flight.csv", io.BytesIO(log)), ("table.csv", io.BytesIO(table))]
    upload = start_upload(world.analyst, sources, aircraft=world.aircraft)
    run_pending(strict=True)
    asking = upload.files.get(outcome="needs_input")
    mapping = RememberedAnswer.objects.create(shape="a", key="mapping", reply={}, file=asking)
    recording = Recording.objects.get(file__upload=upload)
    alert = Alert.objects.filter(component=world.component).first()
    finding = Finding.objects.filter(recording=recording).first()
    observation = Observation.objects.filter(recording=recording).first()

    def each(role, record, *names):
        return {name: Visit(role, pk=record.pk) for name in names}

    return {
        **{name: Visit("analyst") for name in [*READ, "upload-create", "mapping-list"]},
        **{f"api:{name}-list": Visit("analyst") for name in LISTS},
        "api:observations-export": Visit("analyst"),
        "api:findings-export": Visit("analyst", query="as=xlsx"),
        "alert-acknowledge-many": Visit("analyst"),
        "alert-close-many": Visit("manager", query=f"alerts={alert.pk}"),
        "api:alerts-close-many": Visit("manager"),
        **each(
            "analyst", world.aircraft, "aircraft-detail", "aircraft-assess", "api:aircraft-assess"
        ),
        **each(
            "analyst", world.component, "component-detail", "component-readings", "api:readings"
        ),
        **each(
            "analyst",
            world.component,
            "component-assess",
            "api:components-assess",
            "api:zone-counts",
        ),
        **each("analyst", upload, "upload-detail", "api:uploads-detail", "api:uploads-files"),
        **each("manager", upload, "upload-withdraw", "api:uploads-withdraw"),
        **each("manager", upload, "upload-reassign", "api:uploads-reassign"),
        **each("analyst", asking, "file-answer", "api:files-detail", "api:files-answer"),
        **each("analyst", asking, "file-leave-out", "api:files-leave-out"),
        **each("manager", asking, "file-original", "api:files-original"),
        **each("analyst", mapping, "mapping-forget", "api:mappings-detail"),
        **each("analyst", recording, "recording-detail", "recording-zoom"),
        **each("analyst", recording, "api:recordings-detail", "api:recordings-samples"),
        **each("analyst", observation, "api:observations-detail"),
        **each("analyst", finding, "api:findings-detail"),
        **each(
            "analyst", alert, "alert-detail", "alert-acknowledge", "alert-assign", "alert-comment"
        ),
        **each("analyst", alert, "api:alerts-detail", "api:alerts-acknowledge"),
        **each("analyst", alert, "api:alerts-assign", "api:alerts-comment"),
        **each("manager", alert, "alert-close", "api:alerts-close"),
        **each("manager", alert, "alert-reopen", "api:alerts-reopen"),
    }
