from typing import Any

from django_filters import rest_framework as filters
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning import serializers
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.views import Endpoint, Records
from healthapp.fleet.models import Component, ComponentType
from healthapp.learning import inputs, verdicts
from healthapp.learning.models import Model
from healthapp.recordings.models import Observation


class VerdictFilter(filters.FilterSet):
    model = by_id(Model)
    component = by_id(Component)
    observation = by_id(Observation)
    latest = filters.BooleanFilter()
    attention = filters.BooleanFilter()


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

    def list(self, request: Request, pk: int) -> Response:
        return self.listing(verdicts.latest(self.get_object()), self.serializer_class)


@requires(Right.VIEW)
class Inputs(Endpoint):
    """The values that a model of this component type can be given."""

    queryset = ComponentType.objects.all()
    serializer_class = serializers.ModelInputSerializer

    def list(self, request: Request, pk: int) -> Response:
        return self.listing(inputs.available(self.get_object()), self.serializer_class)
