"""The manual's examples, run as a reader would run them."""

import re
import subprocess
import sys

import pytest

from diagnostics.readers.files import read_file
from healthapp.fleet.aircraft import add_aircraft
from healthapp.fleet.template_setup import import_template
from tests.conftest import ROOT
from tests.docs import manual
from tests.fixtures.processes import Server
from tests.fixtures.reports import pdf_text
from tests.fixtures.services import program

# These install, serve or test, or name a server of the reader's. tests/deployment has their like.
NOT_RUN = re.compile(
    r"^(pip|docker|echo|\.venv|\.ci)|(manage\.py|aerovitals) (up|test|restore)\b|/backups/"
)
# The reader's commands, pointed at the test's server. curl waits for the jobs that it started.
PRELUDE = """
set -euo pipefail
trap 'echo "This failed: $BASH_COMMAND" >&2' ERR
aerovitals() { "$PYTHON" -m healthapp "$@" <<< "seven cylinders humming"; }
python3() { if [ "$1" = manage.py ]; then aerovitals "${@:2}"; else "$PYTHON" "$@"; fi; }
is_idle() {
    command curl -sSf -H "Authorization: Token $WATCHER" "$SITE/api/v1/operations/" |
        grep -q '"queued":0,"running":0'
}
curl() {
    command curl --fail-with-body "${@/"http://127.0.0.1:8000"/$SITE}"
    until is_idle; do sleep 0.2; done
}
"""


def each_example(language, keep=lambda block: True):
    found = [(page, block) for page, block in manual.examples(language) if keep(block)]
    ids = [manual.name_of(page) for page, _ in found]
    return pytest.mark.parametrize("example", [block for _, block in found], ids=ids)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A folder in which `simulate samples` was run."""
    folder = tmp_path_factory.mktemp("reader")
    Server(folder).command("simulate", folder / "samples")
    return folder


def shell_script():
    """The README's commands, then those of the API's page, on which the other pages build."""
    first = [ROOT / "README.md", ROOT / "docs/api.md"]
    pages = first + [page for page in manual.PAGES if page not in first]
    lines = (line for page in pages for line in "".join(manual.blocks(page, "sh")).splitlines())
    # The tutorial repeats a command of the README, for those who skipped it.
    commands = {re.sub(r"\s+# .*", "", line): None for line in lines if not NOT_RUN.search(line)}
    return PRELUDE + "\n".join(commands)


def test_the_shell_and_api_examples(server, tmp_path):
    program("curl")
    admin = server.client()
    token = admin.headers["Authorization"].split()[1]
    variables = {"PYTHON": sys.executable, "SITE": server.url, "WATCHER": token}
    result = subprocess.run(
        ["bash", "-Ec", shell_script()],
        cwd=tmp_path,
        env=server.environment | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout[-1000:] + result.stderr
    assert admin.get("jobs/", state="failed")["results"] == []
    assert "The outer race looks damaged" in result.stdout
    for name in ("report.pdf", "health.pdf"):
        text = pdf_text((tmp_path / name).read_bytes())
        assert "Cylinder 2 stopped firing" in text
        assert "SIMULATED DATA" in text
    assert admin.get("bounds/1/")["name"] == "Cylinder head temperature"
    assert admin.get("models/1/ranking/")["count"] == 1


def test_simulate_overwrites_nothing(make_server, samples):
    result = make_server().run("simulate", samples)
    assert (result.returncode, "is not empty" in result.stderr) == (1, True)


@each_example("python", lambda block: not manual.NEW_FILE.match(block))
def test_a_python_example_runs(example, samples, monkeypatch):
    monkeypatch.chdir(samples)
    exec(example, {})


@each_example("toml")
def test_a_template_example_makes_an_aircraft(example, db):
    name = import_template(None, example).name
    assert add_aircraft(None, "N1", name).components.exists()


@pytest.mark.parametrize("example", manual.blocks(ROOT / "docs/formats.md", "csv"))
def test_a_table_example_is_read_without_a_question(example, tmp_path):
    (path := tmp_path / "example.csv").write_text(example)
    contents = read_file(path, path.name)
    assert contents.sessions or contents.rows
