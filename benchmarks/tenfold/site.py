"""A running `up`, with a stopwatch. It reads memory from /proc, so it needs Linux."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from mmap import PAGESIZE
from pathlib import Path
from statistics import median
from threading import Event, Thread
from typing import Any, Self

import requests

from tests.fixtures.processes import Server, descendants, wait_until

File = tuple[str, bytes]

FILES_IN_A_REQUEST = 50
VISITS = 3
_LOG_IN = """
import json
from django.test import Client
from healthapp.accounts.models import User
from healthapp.accounts.tokens import create_token

user, client = User.objects.create_user("admin", role="admin"), Client()
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
print(json.dumps([client.cookies["sessionid"].value, create_token(None, user)[1]]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0  # at the peak: of the web and worker processes together, or of a command
    address: str = ""  # of a page


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder, self.server, self.browser = folder, Server(folder), requests.Session()
        self.costs: dict[tuple[str, str], Cost] = {}
        self.heading = "An empty installation"
        self.processes: list[int] = []

    def __enter__(self) -> Self:
        self.start("`up`, until it serves")
        session, token = self.server.python(_LOG_IN)
        self.browser.headers["Authorization"] = f"Token {token}"
        self.browser.headers["X-CSRFToken"] = self.request("GET", "/accounts/login/").cookies[
            "csrftoken"
        ]
        self.browser.cookies["sessionid"] = session
        return self

    def __exit__(self, *error: object) -> None:
        self.server.stop()

    def start(self, work: str) -> None:
        self.server.stop()
        with self.timing(work):
            self.server.start()
            self.processes = [self.server.process.pid]
        self.processes += wait_until(lambda: descendants(self.processes[0]), "the worker")

    def request(self, method: str, address: str, **options: Any) -> Any:
        """An address with no leading slash is the API's."""
        path = address if address.startswith("/") else f"/api/v1/{address}"
        answer = self.browser.request(method, self.server.url + path, timeout=600, **options)
        if not answer.ok or (answer.history and "login" in answer.url):
            cause = self.server.log[-3000:] if answer.status_code >= 500 else answer.text[:1000]
            raise RuntimeError(f"{method} {path}: {answer.status_code} {cause}")
        return answer

    def get(self, address: str) -> Any:
        return self.request("GET", address).json()

    def first(self, address: str) -> Any:
        return self.get(address)["results"][0]

    def post(self, address: str, **fields: Any) -> Any:
        answer = self.request("POST", address, json=fields)
        return answer.json() if answer.content else None

    def send(self, address: str, files: Iterable[File], **fields: Any) -> Any:
        parts = [("file", each) for each in files]
        return self.request("POST", address, data=fields, files=parts).json()

    def upload(self, files: Iterable[File], outcome: str = "imported", **about: Any) -> int:
        """Sends the files in batches, as the page does, and waits for the work that follows."""
        unsent = iter(files)
        upload: int = self.send("uploads/", islice(unsent, FILES_IN_A_REQUEST), **about)["id"]
        while batch := list(islice(unsent, FILES_IN_A_REQUEST)):
            self.send(f"uploads/{upload}/files/", batch)
        self.settle()
        for file in self.get(f"uploads/{upload}/")["files"]:
            if file["outcome"] != outcome:
                raise RuntimeError(f"Expected {outcome}: {file}")
        return upload

    def settle(self) -> None:
        """Waits until no job is left. It asks ever less often, so as not to slow the work."""
        started = time.perf_counter()
        while (jobs := self.get("operations/"))["queued"] or jobs["running"]:
            time.sleep(0.03 + (time.perf_counter() - started) / 30)
        if jobs["failed"]:
            raise RuntimeError(self.first("jobs/?state=failed"))

    @contextmanager
    def timing(self, work: str) -> Iterator[None]:
        peak, done = 0.0, Event()

        def watch() -> None:
            nonlocal peak
            while not done.wait(0.01):
                peak = max(peak, _megabytes(self.processes))

        Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        try:
            yield
        finally:
            done.set()
        peak = max(peak, _megabytes(self.processes))
        self.costs[self.heading, work] = Cost(time.perf_counter() - started, peak)

    def pages(self, work: str, *addresses: str, method: str = "GET", **options: Any) -> None:
        """Notes the slowest of them, each by the median of a few visits."""

        def visit(address: str) -> float:
            started = time.perf_counter()
            self.request(method, address, **options)
            return time.perf_counter() - started

        for address in addresses:
            seconds = median(visit(address) for _ in range(VISITS))
            if seconds > self.costs.get((self.heading, work), Cost(0)).seconds:
                self.costs[self.heading, work] = Cost(seconds, address=address)

    def command(self, work: str, *arguments: object, **variables: str) -> None:
        command = [sys.executable, "-m", "healthapp", *map(str, arguments)]
        environment, serving = self.server.environment | variables, self.processes
        self.processes = []
        with self.timing(work):
            process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
            self.processes = [process.pid]
            if process.wait():
                raise RuntimeError(f"Failed: {arguments}")
        self.processes = serving


def _megabytes(processes: list[int]) -> float:
    pages = 0
    for process in processes:
        with suppress(OSError):  # it has ended
            pages += int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * PAGESIZE / 2**20
