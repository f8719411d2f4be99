"""Turns what services and databases refuse into answers that name the cause."""

from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, SuspiciousOperation, ValidationError
from django.db.models import ProtectedError, RestrictedError
from rest_framework import exceptions, status, views
from rest_framework.response import Response
from rest_framework.settings import api_settings

from healthapp.unstorable import why_unstorable


class InUse(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT
    default_detail = "Other records depend on this one, so it cannot be deleted."


def exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        by_field = ValidationError(error.update_error_dict({})).message_dict
        if NON_FIELD_ERRORS in by_field:
            by_field[api_settings.NON_FIELD_ERRORS_KEY] = by_field.pop(NON_FIELD_ERRORS)
        error = exceptions.ValidationError(by_field)
    elif isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail("Send the header “Authorization: Token …”.")
    elif isinstance(error, ProtectedError | RestrictedError):
        error = InUse()
    elif isinstance(error, SuspiciousOperation):  # too many files or fields, or too large a body
        error = exceptions.ParseError(str(error))
    elif cause := why_unstorable(error):
        error = exceptions.ParseError(cause)
    return views.exception_handler(error, context)
