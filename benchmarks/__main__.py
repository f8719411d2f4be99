"""Runs every benchmark, or those named, each in a process of its own, and prints their tables."""

import pkgutil
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import ROOT

FOLDER = Path(__file__).parent


def topics() -> list[str]:
    """The modules that have a `run`. They are not imported, so that none slows another."""
    names = (module.name for module in pkgutil.iter_modules([str(FOLDER)]) if not module.ispkg)
    return [name for name in names if "\ndef run(" in (FOLDER / f"{name}.py").read_text()]


def main() -> int:
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    failures = 0
    for topic in [word for word in sys.argv[1:] if word not in options] or topics():
        print(f"\n### {topic}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{topic}", *options]
        failures += subprocess.run(command, cwd=ROOT, check=False).returncode != 0
    return failures


if __name__ == "__main__":
    sys.exit(main())
