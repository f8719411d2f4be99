from typing import Any

from django.http import HttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.fleet_setup.bounds import BoundSerializer, OwnConfirmationSerializer, confirm_own
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.filters import Words
from healthapp.api.shared.views import Records
from healthapp.fleet.aircraft import add_aircraft, change_aircraft
from healthapp.fleet.bound_edits import bounds_of_aircraft
from healthapp.fleet.models import Aircraft, worst_first
from healthapp.fleet.template_files import download_aircraft
from healthapp.health.status import refresh_at_once

STATUS_FIELDS = ["status", "status_reason", "data_date", "limits_unconfirmed"]


class AircraftSerializer(serializers.ModelSerializer[Aircraft]):
    registration = serializers.CharField(max_length=20)
    status_reason = MessageField()

    class Meta:
        model = Aircraft
        fields = ["id", "registration", "template", "simulated", "retired", *STATUS_FIELDS]
        read_only_fields = ["template", "simulated"]


class NewAircraftSerializer(serializers.Serializer[Any]):
    registration = serializers.CharField(max_length=20)
    template = serializers.CharField(
        max_length=60, required=False, allow_blank=True, help_text="A name from `templates/`."
    )
    simulated = serializers.BooleanField(default=False)


class AircraftFilter(filters.FilterSet):
    q = Words("registration", label="Part of a registration")
    sort = filters.OrderingFilter(
        fields={"rank": "status", "registration": "registration", "data_date": "data_date"}
    )

    class Meta:
        model = Aircraft
        fields = ["registration", "template", "status", "limits_unconfirmed", "retired"]


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Fleet(Records):
    """Aircraft, each with the worst status of its components."""

    queryset, serializer_class = Aircraft.objects.alias(rank=worst_first()), AircraftSerializer
    filterset_class = AircraftFilter

    @extend_schema(request=NewAircraftSerializer, responses={201: AircraftSerializer})
    def create(self, request: Request) -> Response:
        """Adds an aircraft, with the template's components installed."""
        aircraft = add_aircraft(self.user, **self.valid(NewAircraftSerializer))
        refresh_at_once(aircraft.components.order_by("pk"))
        return self.answer(aircraft, 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        aircraft = self.get_object()
        change_aircraft(self.user, aircraft, **self.valid(AircraftSerializer, partial=True))
        return self.answer(aircraft)

    @extend_schema(responses=BoundSerializer(many=True))
    @action(detail=True)
    def bounds(self, request: Request, pk: int) -> Response:
        """The bounds that its components are judged by."""
        return self.listing(bounds_of_aircraft(self.get_object()), BoundSerializer)

    @extend_schema(request=OwnConfirmationSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        """Notes that its bounds were checked against that revision of its manual."""
        aircraft = self.get_object()
        components = list(aircraft.components.order_by("pk"))
        return confirm_own(self, components, bounds_of_aircraft(aircraft))

    @extend_schema(responses={(200, "application/toml"): str})
    @action(detail=True)
    def template(self, request: Request, pk: int) -> HttpResponse:
        """A template for more aircraft like this one."""
        return download_aircraft(self.get_object())
