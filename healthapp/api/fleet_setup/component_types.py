from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.flight.derived import DERIVATIONS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import Records
from healthapp.fleet import component_types, parameters
from healthapp.fleet.models import Allocation, ComponentType, Parameter


def _words(help_text: str) -> serializers.ListField:
    word = serializers.CharField(max_length=100)
    return serializers.ListField(child=word, max_length=200, required=False, help_text=help_text)


class ComponentTypeSerializer(serializers.ModelSerializer[ComponentType]):
    name = serializers.CharField(max_length=100)

    class Meta:
        model = ComponentType
        fields = ["id", "name", "code", "stale_days", "break_in_hours", "obsolete"]


class ParameterSerializer(serializers.ModelSerializer[Parameter]):
    name = serializers.CharField(max_length=60)
    categories = _words("The values of a category, which has no unit.")
    derivation = serializers.ChoiceField(list(DERIVATIONS), required=False, allow_blank=True)
    sources = _words("The names of the parameters that it is derived from.")

    class Meta:
        model = Parameter
        fields = ["id", "name", "label", "unit", "categories", "derivation", "sources", "retired"]
        read_only_fields = ["retired"]
        extra_kwargs = {"label": {"required": False}}


class ParameterChangeSerializer(serializers.ModelSerializer[Parameter]):
    categories = _words("Values to add. Those that it has stay.")

    class Meta:
        model = Parameter
        fields = ["label", "categories", "retired"]


class AllocationSerializer(serializers.ModelSerializer[Allocation]):
    parameter = serializers.CharField(source="parameter.name", max_length=60)

    class Meta:
        model = Allocation
        fields = ["id", "component_type", "parameter", "retired"]
        read_only_fields = ["retired"]
        validators: list[Any] = []


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class ComponentTypes(Records):
    """Kinds of part. An obsolete type takes no new components."""

    queryset, serializer_class = ComponentType.objects.all(), ComponentTypeSerializer
    filterset_fields = ["name", "code", "obsolete"]

    def create(self, request: Request) -> Response:
        given = self.valid(ComponentTypeSerializer)
        return self.answer(component_types.add_type(self.user, **given), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        record, changes = self.get_object(), self.valid(ComponentTypeSerializer, partial=True)
        component_types.change_type(self.user, record, **changes)
        return self.answer(record)


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Parameters(Records):
    """Quantities and categories. One that recorders usually write is listed once it is used."""

    queryset, serializer_class = Parameter.objects.all(), ParameterSerializer
    filterset_fields = ["name", "retired"]

    def create(self, request: Request) -> Response:
        given = self.valid(ParameterSerializer)
        return self.answer(parameters.add_parameter(self.user, **given), 201)

    @extend_schema(request=ParameterChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        record, changes = self.get_object(), self.valid(ParameterChangeSerializer, partial=True)
        parameters.change_parameter(self.user, record, **changes)
        return self.answer(record)


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Allocations(Records):
    """The parameters, by name, that each type is judged by."""

    queryset = Allocation.objects.select_related("parameter")
    serializer_class = AllocationSerializer
    filterset_fields = ["component_type", "retired"]

    def create(self, request: Request) -> Response:
        """Allocates a parameter, or brings a retired allocation back."""
        given = self.valid(AllocationSerializer)
        with transaction.atomic():
            parameter = parameters.find_parameter(self.user, given["parameter"]["name"])
            made = component_types.allocate(self.user, given["component_type"], parameter)
        return self.answer(made, 201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: int) -> Response:
        """Its bounds stop applying until the parameter is allocated again."""
        component_types.retire_allocation(self.user, allocation := self.get_object())
        return self.answer(allocation)
