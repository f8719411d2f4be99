from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning import serializers
from healthapp.api.shared.views import Endpoint, Records
from healthapp.fleet.models import Component, ComponentType
from healthapp.learning import inputs, verdicts


class VerdictFilter(django_filters.FilterSet):
    model = django_filters.NumberFilter()
    component = django_filters.NumberFilter()
    observation = django_filters.NumberFilter()
    latest = django_filters.BooleanFilter()
    attention = django_filters.BooleanFilter()


@requires(Right.VIEW)
class Verdicts(Records):
    """What an approved model made of one observation.

    The list has each component's last verdicts, or all of one `component` or `observation`.
    """

    queryset = verdicts.standing().select_related(None).defer(None).order_by("-id")
    serializer_class, filterset_class = serializers.VerdictSerializer, VerdictFilter

    def get_queryset(self) -> Any:
        narrowed = any(map(self.request.query_params.get, ("component", "observation")))
        found = super().get_queryset()
        return found.filter(latest=True) if self.action == "list" and not narrowed else found


@requires(Right.VIEW)
class Opinions(Endpoint):
    """The last answer to each question about a component, with its models' verdicts fused."""

    queryset = Component.objects.all()
    serializer_class = serializers.OpinionSerializer

    @extend_schema(filters=False)
    def list(self, request: Request, pk: int) -> Response:
        page = self.paginate_queryset(verdicts.latest(self.get_object()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


@requires(Right.VIEW)
class Inputs(Endpoint):
    """The values that a model of this component type can be given."""

    queryset = ComponentType.objects.all()
    serializer_class = serializers.ModelInputSerializer

    @extend_schema(filters=False)
    def list(self, request: Request, pk: int) -> Response:
        page = self.paginate_queryset(inputs.available(self.get_object()))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
