from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.fleet_setup.aircraft import STATUS_FIELDS
from healthapp.api.fleet_setup.bounds import BoundSerializer, OwnConfirmationSerializer, confirm_own
from healthapp.api.shared.fields import MessageField, optional_id
from healthapp.api.shared.filters import Words
from healthapp.api.shared.views import Records
from healthapp.fleet import installations
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.components import add_component, change_component
from healthapp.fleet.models import Aircraft, Component, ComponentType, Installation, worst_first
from healthapp.maintenance import removals

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class ComponentSerializer(serializers.ModelSerializer[Component]):
    type_name = serializers.CharField(source="component_type.name", read_only=True)
    status_reason = MessageField()

    class Meta:
        model = Component
        fields = ["id", "name", "component_type", "type_name", "serial_number", "batch"]
        fields += ["aircraft", "position", "properties", "simulated", "retired"]
        fields += [*STATUS_FIELDS, "last_known_status", "monitored"]
        read_only_fields = ["component_type", "properties", "simulated"]
        validators: list[Any] = []


class NewComponentSerializer(serializers.Serializer[Any]):
    component_type = serializers.PrimaryKeyRelatedField(queryset=ComponentType.objects.all())
    name = serializers.CharField(max_length=100)
    serial_number = serializers.CharField(max_length=60, required=False, allow_blank=True)
    batch = serializers.CharField(max_length=100, required=False, allow_blank=True)
    simulated = serializers.BooleanField(default=False)


class PlaceSerializer(serializers.Serializer[Any]):
    aircraft = optional_id(Aircraft)
    position = serializers.SlugField(max_length=40)
    at = serializers.DateTimeField(
        help_text="By default now or, for a first installation, always.", **_OPTIONAL
    )

    def get_fields(self) -> dict[str, Any]:
        # As an attribute, `parent` would hide the serializer's own.
        parent = optional_id(Component, help_text="In place of `aircraft`.")
        return {**super().get_fields(), "parent": parent}


class RemovalSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField(help_text="By default now.", **_OPTIONAL)
    removal = serializers.ChoiceField(Installation.Removal.choices, required=False)
    failure_confirmed = serializers.BooleanField(**_OPTIONAL)


class InstallationSerializer(serializers.ModelSerializer[Installation]):
    class Meta:
        model = Installation
        fields = ["id", "component", "aircraft", "parent", "position"]
        fields += ["installed_at", "removed_at", "removal", "failure_confirmed"]
        read_only_fields = ["component", "aircraft", "parent"]
        validators: list[Any] = []


class ComponentFilter(filters.FilterSet):
    q = Words("name", "serial_number", "batch", label="Part of a name, serial number or batch")
    sort = filters.OrderingFilter(
        fields={"rank": "status", "name": "name", "data_date": "data_date"}
    )

    class Meta:
        model = Component
        fields = ["aircraft", "position", "component_type", "status"]
        fields += ["serial_number", "batch", "monitored", "retired"]


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Components(Records):
    """Physical parts. `aircraft` and `position` say where each is now."""

    queryset = Component.objects.select_related("component_type").alias(rank=worst_first())
    serializer_class, filterset_class = ComponentSerializer, ComponentFilter

    @extend_schema(request=NewComponentSerializer, responses={201: ComponentSerializer})
    def create(self, request: Request) -> Response:
        return self.answer(add_component(self.user, **self.valid(NewComponentSerializer)), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        component = self.get_object()
        change_component(self.user, component, **self.valid(ComponentSerializer, partial=True))
        return self.answer(component)

    @extend_schema(request=PlaceSerializer, responses={201: InstallationSerializer})
    @action(detail=True, methods=["post"])
    def install(self, request: Request, pk: int) -> Response:
        """Installs it, first removing it from wherever it is."""
        made = installations.move(self.user, self.get_object(), **self.valid(PlaceSerializer))
        return self.show(made, InstallationSerializer, 201)

    @extend_schema(request=RemovalSerializer, responses=InstallationSerializer)
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, pk: int) -> Response:
        ended = removals.remove(self.user, self.get_object(), **self.valid(RemovalSerializer))
        return self.show(ended, InstallationSerializer)

    @extend_schema(responses=BoundSerializer(many=True))
    @action(detail=True)
    def bounds(self, request: Request, pk: int) -> Response:
        """Its type's bounds, with its own in place of those of the same name."""
        return self.listing(bounds_of(self.get_object()), BoundSerializer)

    @extend_schema(request=OwnConfirmationSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        """Notes that its bounds were checked against that revision of its manual."""
        component = self.get_object()
        return confirm_own(self, [component], bounds_of(component))


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Installations(Records):
    """Which component was where, and when."""

    queryset, serializer_class = Installation.objects.all(), InstallationSerializer
    filterset_fields = ["component", "aircraft", "parent", "position"]

    def partial_update(self, request: Request, pk: int) -> Response:
        """Corrects it. The aircraft's flights are then assessed again."""
        installation, changes = self.get_object(), self.valid(InstallationSerializer, partial=True)
        removals.correct_installation(self.user, installation, **changes)
        return self.answer(installation)
