"""Alerts as a work list."""

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.views import Records, routes
from healthapp.fleet.models import Aircraft
from healthapp.health import alerts
from healthapp.health.findings import parameters_in
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert, AlertEvent

MAX_CLOSED_AT_ONCE = 1_000


class AlertEventSerializer(serializers.ModelSerializer[AlertEvent]):
    username = serializers.CharField(source="user.username", allow_null=True)

    class Meta:
        model, fields = AlertEvent, ["time", "act", "user", "username", "text"]


class AlertSerializer(serializers.ModelSerializer[Alert]):
    aircraft = serializers.IntegerField(source="component.aircraft_id", allow_null=True)
    registration = serializers.CharField(source="component.aircraft.registration", allow_null=True)
    component_name = serializers.CharField(source="component.name")
    parameters = serializers.SerializerMethodField(help_text="Such as `egt6`.")
    message = MessageField()

    class Meta:
        model = Alert
        fields = [
            *("id", "aircraft", "registration", "component", "component_name"),
            *("kind", "zone", "parameters", "message", "opened_at"),
            *("flights", "last_seen", "clean_flights", "escalated_by_count", "supported"),
            *("predates_repair", "acknowledged_at", "assigned_to", "closed_at", "outcome"),
        ]

    def get_parameters(self, alert: Alert) -> list[str]:
        return parameters_in(alert.condition)


class AlertHistorySerializer(AlertSerializer):
    events = AlertEventSerializer(many=True)

    class Meta(AlertSerializer.Meta):
        fields = [*AlertSerializer.Meta.fields, "events"]


class AssignmentSerializer(serializers.Serializer[None]):
    assignee = serializers.PrimaryKeyRelatedField(
        queryset=User.objects.all(), allow_null=True, help_text="An id from `people/`."
    )


class CommentSerializer(serializers.Serializer[None]):
    text = serializers.CharField()


class ReopeningSerializer(serializers.Serializer[None]):
    reason = serializers.CharField()


class OutcomeSerializer(serializers.Serializer[None]):
    outcome = serializers.ChoiceField(Alert.HUMAN_OUTCOMES)
    reason = serializers.CharField()


class ClosingSerializer(OutcomeSerializer):
    accept_as_normal = serializers.BooleanField(
        default=False, help_text="With `no_fault_found`, also resets its parameters' baseline."
    )


class ClosingManySerializer(OutcomeSerializer):
    alerts = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Alert.objects.all()),
        max_length=MAX_CLOSED_AT_ONCE,
    )


class AlertFilter(filters.FilterSet):
    aircraft = by_id(Aircraft, "component__aircraft")
    open = filters.BooleanFilter("closed_at", "isnull")
    acknowledged = filters.BooleanFilter("acknowledged_at", "isnull", exclude=True)
    retired = filters.BooleanFilter("component__retired", label="Its component is retired")
    sort = filters.OrderingFilter(
        fields=["opened_at", "last_seen", "closed_at", "flights", "clean_flights"]
    )

    class Meta:
        model, fields = Alert, ["component", "kind", "zone", "assigned_to"]


@requires(Right.VIEW, write=Right.ACKNOWLEDGE_ALERTS)
class Alerts(Records):
    """The findings of one condition on one component, and what was done. Worst first."""

    queryset = Alert.objects.select_related("component__aircraft").order_by(
        worst_zone_first(), "-id"
    )
    filterset_class = AlertFilter

    def get_queryset(self) -> QuerySet[Alert]:
        rows = super().get_queryset()
        return rows if self.action == "list" else rows.prefetch_related("events__user")

    def get_serializer_class(self) -> type[AlertSerializer]:
        return AlertSerializer if self.action == "list" else AlertHistorySerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Request, pk: int) -> Response:
        alerts.acknowledge(self.user, alert := self.get_object())
        return self.answer(alert)

    @extend_schema(request=AssignmentSerializer)
    @action(detail=True, methods=["post"])
    def assign(self, request: Request, pk: int) -> Response:
        alerts.assign(self.user, alert := self.get_object(), **self.valid(AssignmentSerializer))
        return self.answer(alert)

    @extend_schema(request=CommentSerializer)
    @action(detail=True, methods=["post"])
    def comment(self, request: Request, pk: int) -> Response:
        alerts.comment(self.user, alert := self.get_object(), **self.valid(CommentSerializer))
        return self.answer(alert)

    @requires(Right.CLOSE_ALERTS)
    @extend_schema(request=ClosingSerializer)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: int) -> Response:
        """Covers the findings that it has now. Any other finding opens a new alert."""
        alerts.close(self.user, alert := self.get_object(), **self.valid(ClosingSerializer))
        return self.answer(alert)

    @requires(Right.CLOSE_ALERTS)
    @extend_schema(request=ReopeningSerializer)
    @action(detail=True, methods=["post"])
    def reopen(self, request: Request, pk: int) -> Response:
        """Undoes a closing. A later open alert for the same problem takes its findings instead."""
        given = self.valid(ReopeningSerializer)
        return self.answer(alerts.reopen(self.user, self.get_object(), **given))

    @requires(Right.CLOSE_ALERTS)
    @extend_schema(request=ClosingManySerializer, responses={204: None})
    @action(detail=False, methods=["post"], url_path="close-many")
    def close_many(self, request: Request) -> Response:
        """Closes all of them, or none."""
        alerts.close_many(self.user, **self.valid(ClosingManySerializer))
        return Response(status=204)


urlpatterns = routes({"alerts": Alerts})
