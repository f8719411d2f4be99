"""The API's description of itself. It holds nothing about the fleet, so it needs no login."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from healthapp.accounts.access import public


@cache
def _schema() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))


@public
class SchemaFile(SpectacularAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request, *arguments: Any, **options: Any) -> Response:
        return Response(_schema())


@public
class Docs(SpectacularSwaggerSplitView):
    template_name = "shared/api_docs.html"


@public
class NoSuchEndpoint(APIView):
    """Answers a wrong address in JSON, as a script expects."""

    schema = None

    def initial(self, request: Request, *arguments: Any, **options: Any) -> None:
        if not request.path.endswith("/"):  # a redirect would turn a POST into a GET
            raise NotFound("End the path with a slash.")
        raise NotFound("There is no such endpoint. /api/docs/ lists them.")
