"""Links that appear only for those who may follow them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from django.db.models import Model
from django.http import HttpRequest
from django.urls import NoReverseMatch, resolve, reverse
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString

from healthapp.pages.shared.guard import page_access


def allowed_url(request: HttpRequest, name: str, *arguments: Any, method: str = "GET") -> str:
    """The page's path, or "" if there is no such page or the user may not use it."""
    try:
        url = reverse(name, args=arguments)
    except NoReverseMatch:
        return ""
    access = page_access(resolve(url).func)
    return url if access and access.admits(request.user, method) else ""


@lru_cache(maxsize=2_000)  # each line of a trend links to the same flights
def detail_url(kind: str, pk: Any) -> str:
    """Where a record is shown. A "component type" is at `type-detail`, by its last word."""
    try:
        return reverse(f"{kind.rpartition(' ')[2].lower()}-detail", args=[pk])
    except NoReverseMatch:
        return ""


def url_of(record: Model) -> str:
    return detail_url(str(record._meta.verbose_name), record.pk)


def link_to(record: Model | None, text: Any = "") -> SafeString:
    if record is None:
        return SafeString("—")
    if url := url_of(record):
        return format_html('<a href="{}">{}</a>', url, text or record)
    return conditional_escape(text or str(record))


def with_query(url: str, query: Mapping[str, Any]) -> str:
    given = {key: value for key, value in query.items() if value not in (None, "")}
    return f"{url}?{urlencode(given, doseq=True)}" if given else url
