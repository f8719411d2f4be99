import re

import pytest

from tests.conftest import ROOT


def test_the_manual_lists_exactly_the_settings_that_are_read():
    source = "".join(path.read_text() for path in ROOT.glob("healthapp/**/*.py"))
    source += (ROOT / "docker-compose.yml").read_text()
    source += (ROOT / "tests/fixtures/services.py").read_text()
    source += (ROOT / "tests/conftest.py").read_text()
    read = set(re.findall(r'\b(?:env\.\w+|address|choice|positive)\(\s*"([A-Z0-9_]+)"', source))
    read |= set(re.findall(r'(?:get\("|\$\{)AEROVITALS_([A-Z0-9_]+)', source))
    manual = (ROOT / "docs/settings.md").read_text()
    assert set(re.findall(r"^\| `AEROVITALS_(\w+)`", manual, re.M)) == read


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", "fleet.example"),
        ("WORKER_SLOTS", "many"),
        ("DATABASE_URL", "mysql://u:secret@h/d"),
        ("EMAIL_URL", "mail.example:25"),
        ("LOG_LEVEL", "loud"),
        ("API_CALLS_PER_MINUTE", "-5"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(make_server, name, value):
    result = make_server(**{name: value}).run("upgrade")
    assert result.returncode == 1
    assert result.stderr.startswith(f"AeroVitals cannot start: AEROVITALS_{name} must")
    assert value not in result.stderr
