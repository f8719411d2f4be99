import os
import signal
import time

from django.conf import settings

from healthapp.jobs.registry import runner


def wait_for(name):
    while not (settings.DATA_DIR / name).exists():
        time.sleep(0.02)


@runner("nothing")
def nothing(run):
    pass


@runner("wait")
def wait(run, until):
    (settings.DATA_DIR / "waiting").touch()
    wait_for(until)


@runner("train", long=True)
def train(run, until):
    wait_for(until)


@runner("kill_worker")
def kill_worker(run):
    wait_for("waiting")
    os.kill(os.getpid(), signal.SIGKILL)
