"""Stored files come only through the views that check a role."""

import io

from django.urls import reverse

from healthapp.jobs.running import run_pending
from healthapp.recordings.uploads import start_upload
from healthapp.storage import stored_names
from tests.scale.addresses import DOWNLOADS, addresses, routes
from tests.walk.world import visits_of


def test_no_stored_file_is_served_by_its_name(world, settings, admin):
    visits_of("flights", world)
    names = list(stored_names())
    assert {name.split("/")[0] for name in names} >= {"originals", "samples"}
    folders = ["", "media/", "files/", "static/", "static/files/", "static/../files/"]
    folders += [f"static/{'%2e%2e/' * 12}{settings.MEDIA_ROOT}/", f"static/{settings.MEDIA_ROOT}/"]
    for name in [*names, "../secret_key"]:
        assert {admin.pages.get(f"/{folder}{name}").status_code for folder in folders} == {404}
    takes_a_path = [name for name, route in routes() if "<path:" in str(route.pattern)]
    assert not takes_a_path


def test_an_analyst_is_shown_no_position_from_an_original(world, analyst, manager):
    rows = "".join(f"{n},47.123456,-122.654321,{2000 + n},{n}\n" for n in range(90))
    known, unknown = (f"Time,Latitude,Longitude,RPM,{last}\n{rows}" for last in ("IAS", "Widget"))
    sources = [("log.csv", io.BytesIO(text.encode())) for text in (known, unknown)]
    upload = start_upload(world.analyst, sources, aircraft=world.aircraft)
    run_pending(strict=True)
    paths = [path for each in addresses().values() for path in each if "=" not in path]
    for name, route in routes():
        if name.endswith(DOWNLOADS) and set(route.pattern.converters) == {"pk"}:
            paths += [reverse(name, args=[file.pk]) for file in upload.files.all()]
    paths += [reverse("file-answer", args=[file.pk]) for file in upload.files.all()]

    def showing_it(persona, paths):
        return {path for path in paths if b"47.123" in persona.pages.get(path).getvalue()}

    assert not showing_it(analyst, paths)
    assert showing_it(manager, [path for path in paths if "original" in path])
