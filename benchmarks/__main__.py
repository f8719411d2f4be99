"""Runs every benchmark, or those named, each in a process of its own, and prints their tables."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import ROOT

FOLDER = Path(__file__).parent


def topics() -> list[str]:
    """The modules and packages that have a `run`. None is imported, so that none slows another."""
    sources = {path.stem: path for path in FOLDER.glob("[a-z]*.py")}
    sources |= {path.parent.name: path for path in FOLDER.glob("*/__main__.py")}
    return sorted(name for name, path in sources.items() if "\ndef run(" in path.read_text())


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
