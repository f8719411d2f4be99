"""Narrowing a list. A filter that is not understood is refused, never passed over."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model, Q, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

_OF_ANY_LIST = {"page", "page_size", "as", "format"}


def refuse_other_filters(request: Request, known: Iterable[str]) -> None:
    names = list(known)
    if unknown := sorted(request.query_params.keys() - {*names, *_OF_ANY_LIST}):
        choice = f"It has: {', '.join(names)}." if names else "It has none."
        raise ValidationError({key: [f"This list has no such filter. {choice}"] for key in unknown})
    if repeated := [name for name, values in request.query_params.lists() if len(values) > 1]:
        raise ValidationError({key: ["Give it once."] for key in repeated})


class Filters(filters.DjangoFilterBackend):
    def get_filterset(self, request: Request, queryset: QuerySet[Any], view: Any) -> Any:
        filterset = super().get_filterset(request, queryset, view)
        refuse_other_filters(request, filterset.filters if filterset else ())
        for name, each in filterset.filters.items() if filterset else ():
            if given := request.query_params.get(name):
                _check(name, each, given)
        return filterset


def _check(name: str, each: filters.Filter, given: str) -> None:
    """Left alone, django-filter ignores `open=yes`, and names no choices when it refuses."""
    if isinstance(each, filters.ModelChoiceFilter):
        record = each.queryset.model._meta.verbose_name
        each.extra["error_messages"] = {"invalid_choice": f"No {record} has that id."}
    elif isinstance(each, filters.BooleanFilter):
        if given.lower() not in ("true", "false", "1", "0"):
            raise ValidationError({name: ["Choose true or false."]})
    elif isinstance(each, filters.ChoiceFilter):
        choices = [value for value, _ in each.field.choices if value]
        if not set(given.split(",")) <= set(choices):
            raise ValidationError({name: [f"Choose one of: {', '.join(choices)}."]})


def by_id(model: type[Model], field: str | None = None, **options: Any) -> filters.Filter:
    """Refuses an id that nothing has, because an empty list of alerts reads as good news."""
    by_record = filters.ModelChoiceFilter(field, queryset=model._default_manager.all(), **options)
    return extend_schema_field(int)(by_record)


class Words(filters.CharFilter):
    """Keeps the rows in which any of these fields holds the text."""

    def __init__(self, *fields: str, label: str) -> None:
        super().__init__(label=label, max_length=200)
        self.lookups = [f"{field}__icontains" for field in fields]

    def filter(self, rows: QuerySet[Any], text: str) -> QuerySet[Any]:
        anywhere = Q(*((lookup, text) for lookup in self.lookups), _connector=Q.OR)
        return rows.filter(anywhere) if text else rows
