"""Findings, counts per zone, and assessing again."""

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.sheets import sheet_response, sheet_schema
from healthapp.api.shared.views import Endpoint, Records, routes
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.models import Aircraft, Component
from healthapp.health.again import assess_again
from healthapp.health.exports import findings_sheet
from healthapp.health.findings import live
from healthapp.health.models import Finding
from healthapp.health.tally import latest_observations, tally


class FindingSerializer(serializers.ModelSerializer[Finding]):
    file = serializers.CharField(source="recording.file.name")
    parameters = serializers.ListField(child=serializers.CharField())
    causes = serializers.ListField(child=serializers.CharField())
    message = MessageField()

    class Meta:
        model = Finding
        fields = [
            *("id", "file", "kind", "zone", "parameters", "start", "seconds", "message", "causes"),
            *("value", "unit", "rule", "bound", "model_version"),
            *("aircraft", "component", "recording", "observation", "alert"),
        ]


@requires(Right.VIEW)
class Findings(Records):
    """What holds under the bounds and models in force, newest first."""

    queryset = (
        live()
        .select_related("recording__file")
        .defer("recording__parameters", "recording__quality")
    )
    serializer_class = FindingSerializer
    filterset_fields = ["aircraft", "component", "recording", "alert", "kind", "zone"]

    @sheet_schema()
    @action(detail=False, pagination_class=None)
    def export(self, request: Request) -> HttpResponseBase:
        sheet = findings_sheet(self.filter_queryset(self.get_queryset()), self.user.preferred_units)
        return sheet_response(request, "findings", sheet)


class RuleTallySerializer(serializers.Serializer[None]):
    rule = serializers.CharField()
    bound = serializers.IntegerField(source="bound.pk", allow_null=True)
    evaluated = serializers.IntegerField()
    not_evaluated = serializers.IntegerField()
    reason = MessageField()
    applies = serializers.BooleanField(help_text="False for a bound that is for other equipment.")
    occurrences = serializers.DictField(child=serializers.IntegerField())
    seconds = serializers.DictField(child=serializers.FloatField())


class ZoneCountsSerializer(serializers.Serializer[None]):
    observations = serializers.IntegerField()
    rules = RuleTallySerializer(many=True)


@requires(Right.VIEW)
class ZoneCounts(Endpoint):
    """A component's occurrences and seconds in each zone, over its latest 200 observations."""

    queryset, serializer_class = Component.objects.all(), ZoneCountsSerializer

    def retrieve(self, request: Request, pk: int) -> Response:
        latest = latest_observations(component := self.get_object())
        counts = {"observations": len(latest), "rules": tally(latest, bounds_of(component))}
        return Response(self.get_serializer(counts).data)


@requires(Right.ASSESS)
class AssessAgain(Endpoint):
    """Judges its past again, in the background. A changed bound does this by itself."""

    @extend_schema(request=None, responses={202: None})
    def create(self, request: Request, pk: int) -> Response:
        assess_again(self.user, self.get_object())
        return Response(status=202)


urlpatterns = [
    *routes({"findings": Findings}),
    path("components/<int:pk>/zones/", ZoneCounts.as_view({"get": "retrieve"}), name="zone-counts"),
    *(
        path(
            f"{prefix}/<int:pk>/assess/",
            AssessAgain.as_view({"post": "create"}, queryset=model.objects.all()),
            name=f"{prefix}-assess",
        )
        for prefix, model in (("aircraft", Aircraft), ("components", Component))
    ),
]
