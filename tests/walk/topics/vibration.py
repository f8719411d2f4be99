import io

from healthapp.jobs.running import run_pending
from healthapp.learning.capture_models import define_capture_model
from healthapp.recordings.captures.bearings import add_bearing
from healthapp.recordings.uploads import start_upload
from tests.fixtures.bearings import GEOMETRY, capture_file
from tests.walk.world import Visit


def visits(world):
    bearing = add_bearing(world.manager, "Bearing", sample_rate=12_000, **GEOMETRY)
    _, waiting = (
        start_upload(None, [("a.npy", io.BytesIO(capture_file()))], component=bearing, answers=said)
        for said in ({"rpm": 1_800}, {})
    )
    run_pending()
    capture = bearing.observations.get()
    model = define_capture_model(world.analyst, bearing.component_type)
    of_capture = Visit("analyst", pk=capture.recording_id)
    return {
        "capture-list": Visit("analyst"),
        "capture-detail": of_capture,
        "capture-correct": of_capture,
        "capture-answer": Visit("analyst", pk=waiting.files.get().pk),
        "bearing-list": Visit("analyst"),
        "bearing-create": Visit("manager"),
        "bearing-edit": Visit("manager", pk=bearing.pk),
        "captures-label": Visit("analyst"),
        "capture-label": of_capture,
        "api:captures-list": Visit("analyst"),
        "api:captures-detail": of_capture,
        "api:captures-label": of_capture,
        "api:captures-curves": of_capture,
        "api:bearings-list": Visit("analyst", write="manager"),
        "api:bearings-detail": Visit("analyst", write="manager", pk=bearing.pk),
        "api:capture-models": Visit("analyst"),
        "api:worth-labelling": Visit("analyst", pk=model.pk),
    }
