"""The contributors' page is right that a format, a template and a kind each take one new file."""

import shutil

from tests.conftest import ROOT
from tests.docs import manual

USE_THEM = """
import io, json
from healthapp.fleet.aircraft import add_aircraft
from healthapp.jobs.running import run_pending
from healthapp.learning import versions
from healthapp.recordings.uploads import start_upload
from tests.fixtures.learning import Rig

rows = "".join(f"{second},{2300 + second % 7},{125 + second % 3}\\n" for second in range(600))
log = f"ACME,77\\nSecs,Tach,Oil\\n{rows}"
aircraft = add_aircraft(None, "N1", "club-trainer")
start_upload(None, [("acme.csv", io.BytesIO(log.encode()))], aircraft=aircraft)
rig = Rig()
rig.fleet()
version = versions.train(None, rig.model("nearest_mean"))
run_pending()
version.refresh_from_db()
print(json.dumps({
    "format": aircraft.recordings.get().format,
    "status": aircraft.components.get().status,
    "accuracy": version.scores["contenders"][0]["accuracy"],
}))
"""


def test_each_extension_is_one_new_file(make_server, tmp_path, monkeypatch):
    for folder in ("diagnostics", "healthapp", "templates", "static", "tests/fixtures"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for block in manual.blocks(ROOT / "docs/contributing.md", "python"):
        (tmp_path / manual.NEW_FILE.match(block)[1]).write_text(block)
    (template,) = manual.blocks(ROOT / "docs/templates.md", "toml")
    (tmp_path / "healthapp/fleet/shipped/club-trainer.toml").write_text(template)
    monkeypatch.chdir(tmp_path)
    copy = make_server()
    copy.environment["PYTHONPATH"] = str(tmp_path)
    copy.command("upgrade")
    result = copy.python(USE_THEM)
    assert (result["format"], result["status"]) == ("Acme monitor", "inspect")
    assert result["accuracy"] > 0.85
