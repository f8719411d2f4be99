"""What a topic's endpoints are made from."""

from collections.abc import Mapping
from typing import Any, cast

from django.urls import URLPattern, URLResolver
from rest_framework import mixins, serializers, viewsets
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from diagnostics import units
from healthapp.accounts.models import User


class Endpoint(viewsets.GenericViewSet):
    lookup_value_converter = "int"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def valid(self, serializer_class: type[serializers.BaseSerializer[Any]], **options: Any) -> Any:
        """The request's body, checked by a serializer, to hand to a service."""
        serializer = serializer_class(
            data=self.request.data, context=self.get_serializer_context(), **options
        )
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def answer(self, record: Any, status: int = 200) -> Response:
        """The record as `serializer_class` shows it, read afresh with what `queryset` adds."""
        fresh = self.get_queryset().get(pk=record.pk)
        return Response(self.get_serializer(fresh).data, status)

    def listing(
        self, rows: Any, serializer_class: type[serializers.BaseSerializer[Any]]
    ) -> Response:
        """One page of rows other than `queryset`'s."""
        page, context = self.paginate_queryset(rows), self.get_serializer_context()
        return self.get_paginated_response(serializer_class(page, many=True, context=context).data)


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Lists and shows records. Changes are methods that call a service."""


class MessageField(serializers.CharField):
    """A stored message, with its marked quantities in the reader's units."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, **options)

    def to_representation(self, value: str) -> str:
        return units.render(value, self.context["request"].user.preferred_units)


def routes(endpoints: Mapping[str, type[viewsets.ViewSetMixin]]) -> list[URLPattern | URLResolver]:
    """Routes by prefix: "alerts" gives `api:alerts-list`, `api:alerts-detail` and the actions."""
    router = SimpleRouter(use_regex_path=False)
    for prefix, endpoint in endpoints.items():
        router.register(prefix, endpoint, basename=prefix)
    return list(router.urls)
