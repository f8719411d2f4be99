"""Alerts as a work list."""

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import MessageField, Records, routes
from healthapp.health import alerts
from healthapp.health.gathering import open_alerts, worst_zone_first
from healthapp.health.models import Alert, AlertEvent

MAX_CLOSED_AT_ONCE = 1_000


class AlertEventSerializer(serializers.ModelSerializer[AlertEvent]):
    class Meta:
        model, fields = AlertEvent, ["time", "act", "user", "text"]


class AlertSerializer(serializers.ModelSerializer[Alert]):
    aircraft = serializers.IntegerField(source="component.aircraft_id", allow_null=True)
    message = MessageField()

    class Meta:
        model = Alert
        fields = [
            *("id", "aircraft", "component", "kind", "zone", "message", "opened_at"),
            *("flights", "last_seen", "clean_flights", "escalated_by_count", "supported"),
            *("predates_repair", "acknowledged_at", "assigned_to", "closed_at", "outcome"),
        ]


class AlertHistorySerializer(AlertSerializer):
    events = AlertEventSerializer(many=True)

    class Meta(AlertSerializer.Meta):
        fields = [*AlertSerializer.Meta.fields, "events"]


class AssignmentSerializer(serializers.Serializer[None]):
    assignee = serializers.PrimaryKeyRelatedField(queryset=User.objects.all(), allow_null=True)


class CommentSerializer(serializers.Serializer[None]):
    text = serializers.CharField()


class OutcomeSerializer(serializers.Serializer[None]):
    outcome = serializers.ChoiceField(Alert.HUMAN_OUTCOMES)
    reason = serializers.CharField()


class ClosingSerializer(OutcomeSerializer):
    accept_as_normal = serializers.BooleanField(
        default=False, help_text="With `no_fault_found`, also resets its parameters' baseline."
    )


class ClosingManySerializer(OutcomeSerializer):
    alerts = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=open_alerts()),
        max_length=MAX_CLOSED_AT_ONCE,
    )


class AlertFilter(django_filters.FilterSet):
    aircraft = django_filters.NumberFilter("component__aircraft")
    open = django_filters.BooleanFilter("closed_at", "isnull")

    class Meta:
        model, fields = Alert, ["component", "kind", "zone", "assigned_to"]


@requires(Right.VIEW, write=Right.ACKNOWLEDGE_ALERTS)
class Alerts(Records):
    """The findings of one condition on one component, and what was done. Worst first."""

    queryset = Alert.objects.select_related("component").order_by(worst_zone_first(), "-id")
    filterset_class = AlertFilter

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
    @extend_schema(request=ClosingManySerializer, responses={204: None})
    @action(detail=False, methods=["post"], url_path="close-many")
    def close_many(self, request: Request) -> Response:
        """Closes all of them, or none."""
        alerts.close_many(self.user, **self.valid(ClosingManySerializer))
        return Response(status=204)


urlpatterns = routes({"alerts": Alerts})
