"""Child processes that never outlive their parent."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path


def start_child(*command: str) -> "subprocess.Popen[bytes]":
    """Runs one of our commands in a process group of its own. It must call `exit_with_parent`."""
    import_paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).resolve().parent.parent)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "healthapp", *command],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, import_paths))},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,  # Logs go to standard error.
        start_new_session=True,
    )


def end_child(child: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    if child.stdin:
        child.stdin.close()


def exit_with_parent() -> None:
    """However the parent ends, the system closes its end of this process's standard input."""

    def watch() -> None:
        while os.read(0, 1024):
            pass
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, name="parent", daemon=True).start()
