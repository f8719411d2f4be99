"""Records' ids, as a query string or a form gives them."""

from django.http import Http404, HttpRequest


def is_id(text: str) -> bool:
    """A longer number would overflow SQLite's integers."""
    return text.isascii() and text.isdecimal() and len(text) < 18


def asked_id(request: HttpRequest, name: str) -> int | None:
    """The id that the query string gives under this name."""
    text = request.GET.get(name, "")
    if text and not is_id(text):
        raise Http404
    return int(text) if text else None
