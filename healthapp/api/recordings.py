"""Recordings, their samples, and observations."""

import django_filters
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.sheets import sheet_response, sheet_schema
from healthapp.api.shared.views import Records, routes
from healthapp.health.checks import checks_of
from healthapp.recordings.exports import observations_sheet, samples_sheet
from healthapp.recordings.models import LOG_KINDS, Observation, Recording


class RecordingSerializer(serializers.ModelSerializer[Recording]):
    file = serializers.CharField(source="file.name")
    upload = serializers.IntegerField(source="file.upload_id")

    class Meta:
        model = Recording
        fields = [
            *("id", "file", "upload", "aircraft", "kind", "format", "start", "seconds"),
            *("running_hours", "airborne_hours", "landings", "parameters", "meters", "quality"),
        ]


class RecordingFilter(django_filters.FilterSet):
    upload = django_filters.NumberFilter("file__upload")

    class Meta:
        model, fields = Recording, ["aircraft", "kind"]


@requires(Right.VIEW)
class Recordings(Records):
    """Flights, ground runs, tables and captures, newest first. A second copy is left out."""

    queryset = Recording.objects.filter(counted=True).select_related("file")
    serializer_class, filterset_class = RecordingSerializer, RecordingFilter

    @sheet_schema()
    @action(detail=True)
    def samples(self, request: Request, pk: int) -> HttpResponseBase:
        """The samples of a flight or ground run, in your units."""
        recording = self.get_object()
        if recording.kind not in LOG_KINDS:
            raise Http404("Only a flight or a ground run has samples to export.")
        sheet = samples_sheet(recording, self.user.preferred_units)
        return sheet_response(request, f"samples-{pk}", sheet)


class CheckSerializer(serializers.Serializer[None]):
    rule = serializers.CharField()
    evaluated = serializers.BooleanField()
    reason = serializers.CharField(allow_blank=True)
    occurrences = serializers.DictField(child=serializers.IntegerField())
    seconds = serializers.DictField(child=serializers.FloatField())


class ObservationSerializer(serializers.ModelSerializer[Observation]):
    class Meta:
        model = Observation
        fields = [
            *("id", "component", "recording", "source", "time", "cycle", "ground_run"),
            *("hours", "cycles", "values", "label"),
        ]


class CheckedObservationSerializer(ObservationSerializer):
    checks = serializers.SerializerMethodField()

    class Meta(ObservationSerializer.Meta):
        fields = [*ObservationSerializer.Meta.fields, "checks"]

    @extend_schema_field(CheckSerializer(many=True))
    def get_checks(self, observation: Observation) -> object:
        return CheckSerializer(checks_of(observation), many=True).data  # type: ignore[arg-type]


class ObservationFilter(django_filters.FilterSet):
    aircraft = django_filters.NumberFilter("recording__aircraft")

    class Meta:
        model, fields = Observation, ["component", "recording", "source"]


@requires(Right.VIEW)
class Observations(Records):
    """What a flight, a cycle or a capture showed of a component, in its parameters' units."""

    queryset = Observation.objects.filter(counted=True).order_by("component_id", "order")
    filterset_class = ObservationFilter

    def get_serializer_class(self) -> type[ObservationSerializer]:
        return CheckedObservationSerializer if self.action == "retrieve" else ObservationSerializer

    @sheet_schema(filters=True)
    @action(detail=False, pagination_class=None)
    def export(self, request: Request) -> HttpResponseBase:
        """In your units."""
        chosen = self.filter_queryset(self.get_queryset())
        sheet = observations_sheet(chosen, self.user.preferred_units)
        return sheet_response(request, "observations", sheet)


urlpatterns = routes({"recordings": Recordings, "observations": Observations})
