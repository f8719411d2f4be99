from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics import units
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.views import Endpoint, Records
from healthapp.fleet import bound_edits
from healthapp.fleet.bounds import TERMS, confirm_bounds, draft_bound, in_force, retire_bound
from healthapp.fleet.conditions import MAX_WRITTEN_LENGTH, stored_condition, written_condition
from healthapp.fleet.confirming import confirm_for
from healthapp.fleet.models import Allocation, Bound, Component, ComponentType, Zone
from healthapp.health.status import refresh_at_once


def _edges(side: str) -> serializers.DictField:
    help_text = f"For any of notify, alarm and auto, the value {side} which that zone begins."
    return serializers.DictField(
        child=serializers.FloatField(), required=False, help_text=help_text
    )


class ConditionField(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return written_condition(value)


class BoundTermsSerializer(serializers.ModelSerializer[Bound]):
    lower, upper = _edges("below"), _edges("above")
    category_zones = serializers.DictField(
        child=serializers.ChoiceField(Zone.choices), required=False
    )
    condition = ConditionField(
        max_length=MAX_WRITTEN_LENGTH,
        required=False,
        allow_blank=True,
        help_text="Such as `airborne and oil_temperature > 80 °C`. A temperature or a pressure "
        "needs its unit.",
    )
    unit = serializers.CharField(
        max_length=60,
        required=False,
        allow_blank=True,
        help_text="Of the edges and the deadband. By default the parameter's.",
    )

    class Meta:
        model = Bound
        fields = ["component", "unit", *TERMS, "manual_revision"]


class NewBoundSerializer(BoundTermsSerializer):
    class Meta(BoundTermsSerializer.Meta):
        fields = ["allocation", "name", *BoundTermsSerializer.Meta.fields]


class BoundSerializer(NewBoundSerializer):
    component_type = serializers.IntegerField(source="allocation.component_type_id")
    parameter = serializers.CharField(source="allocation.parameter.name")
    unit = serializers.CharField(source="allocation.parameter.unit")

    class Meta(NewBoundSerializer.Meta):
        fields = ["id", "version", "current", "component_type", "parameter"]
        fields += NewBoundSerializer.Meta.fields
        fields += ["created_by", "created_at", "confirmed_by", "confirmed_at"]


class BoundPreviewSerializer(serializers.Serializer[Any]):
    looked_at = serializers.IntegerField(help_text="How many of the latest flights were tried.")
    more = serializers.BooleanField(help_text="Whether there are older ones.")
    evaluated = serializers.IntegerField()
    flagged = serializers.IntegerField()
    flagged_now = serializers.IntegerField(help_text="By the version in force.")
    by_zone = serializers.DictField(child=serializers.IntegerField())


class ManualSerializer(serializers.Serializer[Any]):
    manual_revision = serializers.CharField(max_length=200)


class BoundConfirmationSerializer(ManualSerializer):
    bounds = serializers.PrimaryKeyRelatedField(
        queryset=in_force(), many=True, allow_empty=False, help_text="Versions in force."
    )


class OwnConfirmationSerializer(ManualSerializer):
    bounds = serializers.ListField(
        child=serializers.IntegerField(),
        required=False,
        allow_empty=False,
        help_text="The ids of those that you checked. By default all.",
    )


def confirm_own(endpoint: Endpoint, components: Sequence[Component], own: list[Bound]) -> Response:
    """For an aircraft or a component, given the bounds that it is judged by."""
    given = endpoint.valid(OwnConfirmationSerializer)
    known = {bound.pk: bound for bound in own}
    if strays := set(given.get("bounds", ())) - known.keys():
        raise ValidationError({"bounds": [f"It is not judged by bound {min(strays)}."]})
    chosen = {known[pk] for pk in given.get("bounds", known)}
    confirm_for(endpoint.user, components, chosen, given["manual_revision"])
    refresh_at_once(components)
    return Response(status=204)


class BoundFilter(filters.FilterSet):
    component_type = by_id(ComponentType, "allocation__component_type")
    parameter = filters.CharFilter("allocation__parameter__name")

    class Meta:
        model = Bound
        fields = ["allocation", "component", "name", "current"]


def _in_own_unit(given: dict[str, Any], allocation: Allocation) -> dict[str, Any]:
    if "condition" in given:
        given["condition"] = stored_condition(given["condition"])
    own, written = allocation.parameter.unit, given.pop("unit", "")
    return bound_edits.converted(given, units.parse_unit(written) or written or own, own)


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Bounds(Records):
    """Every version of every bound. `current=true` leaves out the replaced and the retired."""

    queryset = Bound.objects.select_related("allocation__parameter")
    serializer_class, filterset_class = BoundSerializer, BoundFilter

    def _new(self) -> dict[str, Any]:
        given = self.valid(NewBoundSerializer)
        return _in_own_unit(given, given["allocation"])

    @extend_schema(request=NewBoundSerializer, responses={201: BoundSerializer})
    def create(self, request: Request) -> Response:
        """Adds a bound under a new name. Past flights are then assessed again."""
        return self.answer(bound_edits.add_bound(self.user, **self._new()), 201)

    @extend_schema(request=BoundTermsSerializer, responses={201: BoundSerializer})
    @action(detail=True, methods=["post"])
    def revise(self, request: Request, pk: int) -> Response:
        """Makes its next version or, with `component`, an override. Terms not given stay."""
        bound = self.get_object()
        changes = _in_own_unit(self.valid(BoundTermsSerializer, partial=True), bound.allocation)
        return self.answer(bound_edits.revise_bound(self.user, bound, **changes), 201)

    @extend_schema(request=NewBoundSerializer, responses=BoundPreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """How many past flights such a bound would flag. Nothing is saved."""
        from healthapp.health.what_if import preview_bound  # slow to import

        return Response(asdict(preview_bound(draft_bound(**self._new()))))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: int) -> Response:
        retire_bound(self.user, bound := self.get_object())
        return self.answer(bound)

    @extend_schema(request=BoundConfirmationSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def confirm(self, request: Request) -> Response:
        """Notes that these versions were checked against that revision of the manual."""
        confirm_bounds(self.user, **self.valid(BoundConfirmationSerializer))
        return Response(status=204)
