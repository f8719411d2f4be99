"""Endpoints that answer with a CSV file or a workbook."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from healthapp.spreadsheets import CONTENT_TYPES, Sheet, download


def sheet_schema() -> Any:
    return extend_schema(
        parameters=[OpenApiParameter("as", enum=list(CONTENT_TYPES), default="csv")],
        responses={(200, kind.partition(";")[0]): bytes for kind in CONTENT_TYPES.values()},
    )


def sheet_response(request: Request, name: str, sheet: Sheet) -> HttpResponseBase:
    extension = request.query_params.get("as", "csv")
    if extension not in CONTENT_TYPES:
        raise ValidationError({"as": [f"Choose {' or '.join(CONTENT_TYPES)}."]})
    return download(name, extension, sheet)
