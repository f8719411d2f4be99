"""Who may call an endpoint, how often, and with what."""

import json
from collections.abc import Mapping
from typing import IO, Any

from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAcceptable, ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle
from rest_framework.utils.json import strict_constant

from healthapp.accounts.access import Access, declared_access
from healthapp.accounts.rates import client_address, seconds_to_wait

_DEEPEST = 20


def endpoint_access(view: Any) -> Access | None:
    return declared_access(getattr(view, getattr(view, "action", None) or "", None), view)


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        if not token.isalnum():  # anything else would fail in decoding, or in the database
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class DeclaredRight(BasePermission):
    message = "This endpoint does not say who may use it."

    def has_permission(self, request: Request, view: Any) -> bool:
        access = endpoint_access(view)
        if access is None:
            return False
        self.message = access.refusal(request.method)
        return access.admits(request.user, request.method)


class RateLimit(BaseThrottle):
    """Counts by user, or by address without one. A view's `rate_limit` names a tighter limit."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if kind := getattr(view, "rate_limit", ""):
            self.seconds = seconds_to_wait(kind, client_address(request))
        elif request.user.is_authenticated:
            self.seconds = seconds_to_wait("api", str(request.user.pk))
        else:
            self.seconds = seconds_to_wait("stranger", client_address(request))
        return not self.seconds

    def wait(self) -> float:
        return self.seconds


class AnyAccept(DefaultContentNegotiation):
    """Lets a client ask for a file by its type, `Accept: application/pdf`, without a 406."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except NotAcceptable:
            return renderers[0], renderers[0].media_type


class StorableJSONParser(JSONParser):
    """Refuses JSON that is too deep, or that a database could not hold."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            data = json.load(stream, parse_constant=strict_constant)
            _check_storable(data, 0)
        except RecursionError:
            raise ParseError(f"The JSON is nested more than {_DEEPEST} deep.") from None
        except ValueError as error:
            raise ParseError(f"The body is not usable JSON: {error}") from None
        if not isinstance(data, dict | list):
            raise ParseError("The body must be a JSON object.")
        return data


def _check_storable(value: Any, depth: int) -> None:
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, str) and b"\0" in value.encode():  # encoding refuses lone surrogates
        raise ValueError("text may not hold a NUL character")
    if isinstance(value, int | float) and abs(value) > 1e300:
        raise ValueError("a number is too large")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            _check_storable(item, depth + 1)
