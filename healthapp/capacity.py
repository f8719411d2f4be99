"""Plain refusals of requests that are too large for the site, or for what is left of its disk."""

import logging
import shutil
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

from healthapp.storage import StorageFull, is_disk_full

# Uploads stop this far short of a full disk, so that the database and the imports can go on.
RESERVE_BYTES = 256 * 2**20
RESERVE_SHARE = 0.05

logger = logging.getLogger(__name__)


class CapacityMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        size = int(length) if length.isdecimal() else 0
        if size > settings.MAX_REQUEST_BYTES:
            limit = settings.MAX_REQUEST_BYTES // 2**20
            return _refusal(request, f"One request may hold {limit:,} MB at most.", 413)
        # An upload is on the disk twice for a moment: as received, and as stored.
        if request.content_type == "multipart/form-data" and 2 * size > room_for_uploads():
            return _disk_full(request)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _disk_full(request) if is_disk_full(error) else None


def room_for_uploads() -> int:
    disk = shutil.disk_usage(settings.DATA_DIR)
    return disk.free - min(RESERVE_BYTES, int(disk.total * RESERVE_SHARE))


def _disk_full(request: HttpRequest) -> HttpResponse:
    logger.error("Refused a request: the disk of %s is full", settings.DATA_DIR)
    return _refusal(request, str(StorageFull()), 507)


def _refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=status)
