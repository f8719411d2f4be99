"""Stands before every page: checks the right that it declares, and refuses what no page can use."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import bad_request
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.views import APIView

from healthapp.accounts.access import READING, Access, declared_access
from healthapp.accounts.rates import client_address, seconds_to_wait, too_many_attempts
from healthapp.unstorable import why_unstorable


def page_access(view: Callable[..., Any]) -> Access | None:
    return declared_access(view, getattr(view, "view_class", None))


def _rate_refusal(request: HttpRequest, view: Callable[..., Any]) -> HttpResponse | None:
    kind = getattr(getattr(view, "view_class", None), "rate_limit", "")
    if not kind or request.method in READING:
        return None
    seconds = seconds_to_wait(kind, client_address(request))
    return too_many_attempts(request, seconds) if seconds else None


class GuardMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *arguments: Any
    ) -> HttpResponse | None:
        if issubclass(getattr(view, "cls", object), APIView):
            return None  # the API checks the same declaration, once it has read the token
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("The address holds a NUL character.")
        access = page_access(view)
        if access is None:
            raise PermissionDenied("This page does not say who may use it.")
        if access.admits(request.user, request.method):
            return _rate_refusal(request, view)
        if request.user.is_authenticated:
            raise PermissionDenied(access.refusal(request.method))
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()  # or the login page would land inside this one
        return redirect_to_login(request.get_full_path())

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return bad_request(request, error) if why_unstorable(error) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "Cache-Control" not in response:
            # Hangar computers are shared, and a status from the cache may be out of date.
            patch_cache_control(response, private=True, no_store=True)
        return response
