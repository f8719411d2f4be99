"""What a topic's endpoints are made from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from django.db.models import QuerySet
from django.urls import URLPattern, URLResolver
from rest_framework import mixins, serializers, viewsets
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from healthapp.accounts.models import User
from healthapp.api.shared.filters import Filters, refuse_other_filters

Shape = type[serializers.Serializer[Any]]


class Endpoint(viewsets.GenericViewSet):
    lookup_value_converter = "int"
    filter_backends: Sequence[Any] = [Filters]

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """Filters are for lists: a record that the address names is always found."""
        return queryset if self.kwargs else super().filter_queryset(queryset)

    def http_method_not_allowed(self, request: Any, *arguments: Any, **options: Any) -> Any:
        offered = " or ".join(each.upper() for each in self.action_map if each != "head")
        raise MethodNotAllowed(request.method, f"This call takes {offered}, not {request.method}.")

    def valid(self, shape: Shape, partial: bool = False) -> Any:
        """The request's body, checked by a serializer, to hand to a service."""
        body = shape(data=self.request.data, context=self.get_serializer_context(), partial=partial)
        # A record may be read, changed and sent back whole.
        is_change = self.request.method in ("PATCH", "PUT")
        shown = cast(Any, self.get_serializer()).fields if is_change else ()
        _refuse_other_fields(body, shown)
        return _checked(body)

    def asked(self, shape: Shape) -> Any:
        """The query string, checked by a serializer."""
        query = shape(data=self.request.query_params)
        refuse_other_filters(self.request, query.fields)
        return _checked(query)

    def answer(self, record: Any, status: int = 200) -> Response:
        """The record as `serializer_class` shows it, read afresh with what `queryset` adds."""
        fresh = self.get_queryset().get(pk=record.pk)
        return Response(self.get_serializer(fresh).data, status)

    def show(self, result: Any, shape: Shape, status: int = 200) -> Response:
        """Something other than one of `queryset`'s records."""
        return Response(shape(result, context=self.get_serializer_context()).data, status)

    def listing(self, rows: Any, shape: Shape, filters: Iterable[str] = ()) -> Response:
        """One page of rows other than `queryset`'s. `filters` names those already applied."""
        refuse_other_filters(self.request, filters)
        page, context = self.paginate_queryset(rows), self.get_serializer_context()
        return self.get_paginated_response(shape(page, many=True, context=context).data)


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, Endpoint):
    """Lists and shows records. Changes are methods that call a service."""


def _refuse_other_fields(body: serializers.Serializer[Any], also_known: Iterable[str]) -> None:
    """A misspelt term of a bound would otherwise be dropped, and the call succeed."""
    if not isinstance(body.initial_data, Mapping):
        return
    unknown = sorted(set(body.initial_data) - {*body.fields, *also_known, "csrfmiddlewaretoken"})
    if any(name.startswith("{") for name in unknown):
        raise serializers.ValidationError(
            {"detail": "Send JSON with the header “Content-Type: application/json”."}
        )
    if unknown:
        names = ", ".join(name for name, field in body.fields.items() if not field.read_only)
        cause = f"This call has no such field. It takes: {names}."
        raise serializers.ValidationError({key: [cause] for key in unknown})


def _checked(given: serializers.Serializer[Any]) -> Any:
    for field in given.fields.values():
        _word_refusals(getattr(field, "child", None) or getattr(field, "child_relation", field))
    given.is_valid(raise_exception=True)
    return given.validated_data


def _word_refusals(field: Any) -> None:
    """DRF's own messages do not say what would have been right."""
    messages = field.error_messages
    if isinstance(field, serializers.ChoiceField):
        choices = ", ".join(str(choice) for choice in field.choices if choice)
        messages["invalid_choice"] = f"Choose one of: {choices}."
    elif isinstance(field, serializers.PrimaryKeyRelatedField) and field.queryset is not None:
        record = field.queryset.model._meta.verbose_name
        messages["incorrect_type"] = f"Give the {record}'s id, which is a number."
        messages["does_not_exist"] = f"No {record} here has the id {{pk_value}}."


def routes(endpoints: Mapping[str, type[viewsets.ViewSetMixin]]) -> list[URLPattern | URLResolver]:
    """Routes by prefix: "alerts" gives `api:alerts-list`, `api:alerts-detail` and the actions."""
    router = SimpleRouter(use_regex_path=False)
    for prefix, endpoint in endpoints.items():
        router.register(prefix, endpoint, basename=prefix)
    return list(router.urls)
