"""Rate limits that hold across all web processes.

An attempt appends one byte to a file, which is atomic. A count in the database would make every
request wait for SQLite's one writer, and one in Redis would stop uploads whenever Redis does.
"""

import hashlib
import shutil
import time
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def client_address(request: HttpRequest) -> str:
    """Behind the TLS proxy, the address that the proxy added. Earlier ones are hearsay."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_PROXY_SSL_HEADER else ""
    return (forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()


def seconds_to_wait(kind: str, who: str) -> int:
    """Counts one attempt by `who` against `settings.RATE_LIMITS[kind]`. Zero lets it through."""
    allowed, period = settings.RATE_LIMITS[kind]
    window, elapsed = divmod(int(time.time()), period)
    try:
        count = _count(settings.RATE_FOLDER / kind / str(window), who)
    except OSError:
        return 0  # a full disk must not lock everyone out
    return period - elapsed if count > allowed else 0


def too_many_attempts(request: HttpRequest, seconds: int) -> HttpResponse:
    response = render(request, "429.html", {"seconds": seconds}, status=429)
    response["Retry-After"] = seconds
    return response


def _count(window: Path, who: str) -> int:
    if not window.exists():
        window.mkdir(parents=True, exist_ok=True)
        for other in window.parent.iterdir():
            if int(other.name) < int(window.name):
                shutil.rmtree(other, ignore_errors=True)
    with (window / hashlib.sha256(who.encode()).hexdigest()).open("ab", buffering=0) as tally:
        tally.write(b".")
        return tally.tell()
