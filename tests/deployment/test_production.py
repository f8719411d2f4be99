import re

import requests

from tests.conftest import ROOT
from tests.deployment.flights import import_flight
from tests.fixtures.compose import compose_config
from tests.fixtures.processes import wait_until
from tests.fixtures.services import free_port


def test_the_compose_file_has_no_default_secret_and_checks_each_service(compose_services):
    assert "AEROVITALS_DATABASE_PASSWORD" in compose_config().stderr
    assert set(compose_services) == {"upgrade", "web", "worker", "scheduler", "postgres", "redis"}
    for name, service in compose_services.items():
        assert name == "upgrade" or service["healthcheck"]["test"]
        assert name == "web" or "ports" not in service
    assert compose_services["web"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert re.findall(r"^USER (.+)", (ROOT / "Dockerfile").read_text(), re.M) == ["aerovitals"]


def test_a_worker_with_its_own_disk_shares_files_through_a_bucket(
    production, bucket, make_server, tmp_path
):
    production.environment |= {f"AEROVITALS_{name}": value for name, value in bucket.items()}
    production.start()
    assert "/accounts/setup/" in production.first_admin_link
    production.kill("worker")
    with_own_disk = {"AEROVITALS_DATA_DIR": str(tmp_path / "other-machine")}
    production.start_service("worker", **with_own_disk)
    import_flight(api := production.client())
    for name in ("web", "worker", "scheduler"):
        wait_until(lambda name=name: production.is_healthy(name), f"a healthy {name}")
    assert api.get("operations/")["file_storage"] == "S3 bucket"
    assert not list(tmp_path.glob("*/files"))

    production.command("backup", tmp_path / "backup.zip")
    copy = make_server()
    copy.command("restore", tmp_path / "backup.zip")
    assert {path.name for path in (copy.data_dir / "files").iterdir()} >= {"originals", "samples"}


def test_behind_tls_the_deployment_checks_pass_and_plain_http_is_redirected(start_server):
    port = free_port()
    server = start_server("--port", str(port), URL="https://fleet.example")
    server.command("check", "--deploy", "--fail-level", "WARNING")

    def get(path, **headers):
        return requests.get(
            f"http://127.0.0.1:{port}{path}", headers=headers, allow_redirects=False
        )

    assert get("/healthz").status_code == 200
    assert get("/accounts/login/").headers["Location"].startswith("https://")
    proxied = {"Host": "fleet.example", "X-Forwarded-Proto": "https"}
    page = get("/accounts/login/", **proxied)
    assert page.status_code == 200
    assert "Strict-Transport-Security" in page.headers
    assert "Secure" in page.headers["Set-Cookie"]
    assert get("/accounts/login/", **{**proxied, "Host": "other.example"}).status_code == 400
