#!/usr/bin/env python3
"""Runs AeroVitals from a checkout: builds .venv when needed, then hands over to the command."""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
# Lists what is installed. It is absent during an installation, so one that broke off is redone.
STAMP = VENV / "installed.txt"


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("AeroVitals needs Python 3.11 or later.")
    if os.name == "nt":
        sys.exit("AeroVitals does not run on Windows itself. Use WSL or Docker.")
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        prepare_venv("requirements.txt", "requirements-dev.txt")
        if not Path.cwd().is_relative_to(ROOT):
            os.chdir(ROOT)
        command = ["pytest", *(arguments[1:] or ["--numprocesses=auto"])]
    else:
        prepare_venv("requirements.txt")
        command = ["healthapp", *arguments]
    os.execve(PYTHON, [str(PYTHON), "-P", "-m", *command], {**os.environ, "PYTHONPATH": str(ROOT)})


def prepare_venv(*pin_files: str) -> None:
    import fcntl

    wanted = {fingerprint(name) for name in pin_files}
    if wanted <= installed():
        return
    with (ROOT / ".venv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        present = installed()
        if wanted <= present:
            return
        print("Setting up .venv. This happens once, and takes a minute or two.", file=sys.stderr)
        STAMP.unlink(missing_ok=True)
        if fingerprint("requirements.txt") not in present:
            create_venv(lock.fileno())
        pins = [f"--requirement={ROOT / name}" for name in pin_files]
        pip = [str(PYTHON), "-I", "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
        run([*pip, "--no-deps", *pins], lock.fileno())
        STAMP.write_text("\n".join(wanted))


def fingerprint(pin_file: str) -> str:
    return hashlib.sha256((ROOT / pin_file).read_bytes() + bytes(ROOT)).hexdigest()


def installed() -> "set[str]":
    try:
        return set(STAMP.read_text().split()) if PYTHON.exists() else set()
    except FileNotFoundError:
        return set()


def create_venv(lock: int) -> None:
    if not find_spec("ensurepip"):
        sys.exit("This Python cannot make a .venv. On Debian or Ubuntu: apt install python3-venv")
    shutil.rmtree(VENV, ignore_errors=True)
    run([os.path.realpath(sys.executable), "-m", "venv", str(VENV)], lock)


def run(command: "list[str]", lock: int) -> None:
    # The child shares the lock, so it stays held even if this process is killed first.
    if subprocess.run(command, stdout=sys.stderr, pass_fds=[lock]).returncode:
        sys.exit("Setting up .venv failed, for the reason above. Run the command again to retry.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
