"""A component's trends, and the resets of its baseline."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.views import Endpoint
from healthapp.fleet.models import BaselineReset, Component
from healthapp.health import baselines
from healthapp.health.trends import MOST_POINTS, USUAL_POINTS, trend_of


def _band() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Its lower and upper end."
    )


class TrendQuerySerializer(serializers.Serializer[Any]):
    parameter = serializers.CharField(default="", help_text="Such as `cht` or `oil_pressure`.")
    statistic = serializers.CharField(default="", help_text="Such as `cruise`, `max` or `change`.")
    source = serializers.CharField(default="", help_text="`log`, `table` or `capture`.")  # type: ignore[assignment]
    last = serializers.IntegerField(default=USUAL_POINTS, min_value=1, max_value=MOST_POINTS)


class BaselineResetSerializer(serializers.ModelSerializer[BaselineReset]):
    time = serializers.DateTimeField(required=False, help_text="Now, if left out.")
    parameters = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Such as `cht3`. None means all."
    )

    class Meta:
        model = BaselineReset
        fields = ["id", "kind", "time", "cycle", "parameters", "note"]


class TrendPointSerializer(serializers.Serializer[Any]):
    observation = serializers.IntegerField()
    recording = serializers.IntegerField()
    time = serializers.DateTimeField(allow_null=True)
    cycle = serializers.IntegerField(allow_null=True)
    value = serializers.FloatField()
    expected = _band()
    zone = serializers.CharField()

    def to_representation(self, point: Any) -> dict[str, Any]:
        return vars(point)  # field by field, thousands of points would double the call's time


class TrendLineSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    fleet = _band()
    points = TrendPointSerializer(many=True)


class TrendBoundSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    condition = serializers.CharField()
    lower = serializers.DictField(child=serializers.FloatField())
    upper = serializers.DictField(child=serializers.FloatField())


class TrendFindingSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    zone = serializers.CharField()
    message = MessageField()


class TrendChoiceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class TrendSerializer(serializers.Serializer[Any]):
    parameter = serializers.CharField(source="parameter.name")
    unit = serializers.CharField(source="parameter.unit")
    statistic = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    parameters = TrendChoiceSerializer(many=True)
    statistics = TrendChoiceSerializer(many=True)
    sources = serializers.ListField(child=serializers.CharField())
    not_compared = serializers.CharField(help_text="Why the latest point was not compared.")
    findings = TrendFindingSerializer(many=True)
    bounds = TrendBoundSerializer(many=True)
    resets = BaselineResetSerializer(many=True)
    fleet_date = serializers.CharField()
    lines = TrendLineSerializer(many=True)


@requires(Right.VIEW, write=Right.RESET_BASELINES)
class Trends(Endpoint):
    queryset = Component.objects.all()
    serializer_class = TrendSerializer

    @extend_schema(parameters=[TrendQuerySerializer])
    def trend(self, request: Request, pk: int) -> Response:
        """One parameter at each flight or row, with the expected band and the fleet's."""
        trend = trend_of(self.get_object(), **self.asked(TrendQuerySerializer))
        return self.show(trend, TrendSerializer)

    @extend_schema(request=BaselineResetSerializer, responses={201: BaselineResetSerializer})
    def reset(self, request: Request, pk: int) -> Response:
        """Records a repair, a replacement, or that a change is accepted as normal."""
        reset = baselines.reset(self.user, self.get_object(), **self.valid(BaselineResetSerializer))
        return self.show(reset, BaselineResetSerializer, 201)


urlpatterns = [
    path("components/<int:pk>/trend/", Trends.as_view({"get": "trend"}), name="components-trend"),
    path("components/<int:pk>/reset/", Trends.as_view({"post": "reset"}), name="components-reset"),
]
