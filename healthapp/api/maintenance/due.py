from typing import Any

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.views import Endpoint, Records
from healthapp.fleet.models import Aircraft, Component, ComponentType
from healthapp.maintenance import intervals
from healthapp.maintenance.due import store
from healthapp.maintenance.due.planning import plan
from healthapp.maintenance.meters import readings
from healthapp.maintenance.meters.states import meters_of
from healthapp.maintenance.models import DueItem, Interval, Reading


class DueItemSerializer(serializers.ModelSerializer[DueItem]):
    aircraft = serializers.IntegerField(source="component.aircraft_id", allow_null=True)
    reason = MessageField()

    class Meta:
        model = DueItem
        fields = [
            *("aircraft", "component", "interval", "alert", "work", "state", "due_on", "due_by"),
            *("planned_on", "last_done", "hours_left", "cycles_left", "hours_estimated"),
            *("hours_without_logs", "reason"),
        ]


class DueFilter(filters.FilterSet):
    aircraft = by_id(Aircraft, "component__aircraft")
    component = by_id(Component)
    component_type = by_id(ComponentType, "component__component_type")

    class Meta:
        model, fields = DueItem, ["interval", "state"]


@requires(Right.VIEW)
class Due(mixins.ListModelMixin, Endpoint):
    """What is due, the most urgent first. For `unknown`, `due_on` is the latest that it can be."""

    queryset, serializer_class, filterset_class = store.stored_items(), DueItemSerializer, DueFilter

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """`up_to_date` is false for a moment after a change to more than 100 components."""
        asked = DueFilter(request.query_params)
        fresh = store.catch_up(asked.form.cleaned_data["aircraft"] if asked.is_valid() else None)
        response = super().list(request, *args, **kwargs)
        response.data["up_to_date"] = fresh
        return response


@requires(Right.VIEW)
class ComponentDue(Endpoint):
    queryset, serializer_class = Component.objects.all(), DueItemSerializer

    @extend_schema(responses=DueItemSerializer(many=True))
    def due(self, request: Request, pk: int) -> Response:
        """What is due for one component, also while it is on the shelf."""
        return self.listing(plan([self.get_object()]), DueItemSerializer)


class IntervalSerializer(serializers.ModelSerializer[Interval]):
    class Meta:
        model = Interval
        fields = ["id", "component_type", "component", "name", "kind", "hours", "cycles"]
        fields += ["months", "days", "meter", "source", "retired"]


class IntervalChangeSerializer(IntervalSerializer):
    class Meta(IntervalSerializer.Meta):
        read_only_fields = ["component_type", "component"]


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Intervals(Records):
    """Work that recurs, for a component type or for one component."""

    queryset, serializer_class = Interval.objects.all(), IntervalSerializer
    filterset_fields = ["component_type", "component", "retired"]

    @extend_schema(responses={201: IntervalSerializer})
    def create(self, request: Request) -> Response:
        return self.answer(intervals.add_interval(self.user, **self.valid(IntervalSerializer)), 201)

    @extend_schema(request=IntervalChangeSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        interval, changes = self.get_object(), self.valid(IntervalChangeSerializer, partial=True)
        intervals.change_interval(self.user, interval, **changes)
        return self.answer(interval)


class MeterReadingSerializer(serializers.ModelSerializer[Reading]):
    class Meta:
        model = Reading
        fields = ["id", "aircraft", "component", "meter", "time", "hours", "cycles", "new_meter"]
        fields += ["action", "recorded_by", "voided_at"]
        read_only_fields = ["action", "voided_at"]
        extra_kwargs = {"meter": {"required": False}}


class MeterReadingFilter(filters.FilterSet):
    aircraft = by_id(Aircraft, label="Its own, and its components'", method="on_board")

    class Meta:
        model, fields = Reading, ["component", "meter"]

    def on_board(self, rows: QuerySet[Reading], name: str, aircraft: Aircraft) -> QuerySet[Reading]:
        return rows.filter(Q(aircraft=aircraft) | Q(component__aircraft=aircraft))


@requires(Right.VIEW, write=Right.RECORD_WORK)
class MeterReadings(Records):
    """Typed readings of an aircraft's meters, or of a component's own total since new."""

    queryset, serializer_class = Reading.objects.all(), MeterReadingSerializer
    filterset_class = MeterReadingFilter

    @extend_schema(responses={201: MeterReadingSerializer})
    def create(self, request: Request) -> Response:
        reading = readings.add_reading(self.user, **self.valid(MeterReadingSerializer))
        return self.answer(reading, 201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def void(self, request: Request, pk: int) -> Response:
        readings.void_reading(self.user, reading := self.get_object())
        return self.answer(reading)


class MeterStateSerializer(serializers.Serializer[Any]):
    meter = serializers.CharField()
    quantity = serializers.CharField(help_text="`hours` or `cycles`.")
    reading = serializers.FloatField()
    read_at = serializers.DateTimeField()
    typed = serializers.BooleanField(help_text="Or else from a file's header.")
    estimate = serializers.FloatField(help_text="The reading, and what was logged since.")
    first_read_at = serializers.DateTimeField()
    advance = serializers.FloatField(help_text="From the first reading to the last.")
    logged = serializers.FloatField()
    without_logs = serializers.FloatField()
    daily_use = serializers.FloatField()


@requires(Right.VIEW)
class AircraftMeters(Endpoint):
    queryset, serializer_class = Aircraft.objects.all(), MeterStateSerializer

    @extend_schema(responses=MeterStateSerializer(many=True))
    def meters(self, request: Request, pk: int) -> Response:
        """Each meter that has a reading, and how much of its advance the logs account for."""
        return self.listing(meters_of(self.get_object().pk), MeterStateSerializer)
