"""manage.py, in a checkout whose pins are empty and whose program prints its arguments."""

import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT
from tests.fixtures.processes import wait_until


@pytest.fixture
def checkout(tmp_path):
    shutil.copy(ROOT / "manage.py", tmp_path)
    (tmp_path / "requirements.txt").write_text("pip\n")
    (tmp_path / "healthapp.py").write_text("import sys; print(*sys.argv[1:]); sys.exit(3)")
    return tmp_path


def start(checkout):
    command = [sys.executable, checkout / "manage.py", "hello", "there"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def was_set_up_by(process):
    printed, messages = process.communicate()
    assert (printed, process.returncode) == ("hello there\n", 3), messages
    return "Setting up" in messages


def test_the_venv_survives_a_kill_and_a_race_and_follows_the_pins(checkout):
    with start(checkout) as interrupted:
        wait_until((checkout / ".venv" / "pyvenv.cfg").exists)
        interrupted.kill()
    racing = [start(checkout), start(checkout)]
    assert sorted(map(was_set_up_by, racing)) == [False, True]
    assert not was_set_up_by(start(checkout))

    (checkout / "requirements.txt").write_text("not a requirement\n")
    failing = start(checkout)
    assert "Setting up .venv failed" in failing.communicate()[1]
    assert failing.returncode == 1


def test_a_python_without_venv_names_the_package(checkout):
    code = "import runpy, sys; sys.modules['ensurepip'] = None; "
    code += "runpy.run_path('manage.py', run_name='__main__')"
    result = subprocess.run([sys.executable, "-c", code], cwd=checkout, capture_output=True)
    assert b"python3-venv" in result.stderr
