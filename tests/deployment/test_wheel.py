import json
import subprocess
import sys

import requests

from tests.conftest import ROOT
from tests.deployment.flights import simulated_log


def test_the_wheel_works_away_from_the_checkout(tmp_path, make_server, monkeypatch):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--target", tmp_path / "site", ROOT], check=True)
    monkeypatch.chdir(tmp_path)
    server = make_server(DATABASE_URL="sqlite:///installation.sqlite3")
    server.environment["PYTHONPATH"] = str(tmp_path / "site")

    (tmp_path / "flight.csv").write_bytes(simulated_log(0))
    assess = [tmp_path / "site/bin/aerovitals", "assess", "flight.csv", "--json", "--pdf", "a.pdf"]
    result = json.loads(subprocess.check_output(assess, env=server.environment))
    assert result["files"][0]["outcome"] == "imported"
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert not server.data_dir.exists()
    assert not (tmp_path / "installation.sqlite3").exists()

    server.start()
    assert requests.get(server.first_admin_link).ok
    for path in (ROOT / "static").rglob("*.*"):
        assert requests.get(f"{server.url}/{path.relative_to(ROOT)}").ok, path
