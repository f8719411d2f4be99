"""Recordings, their samples, and observations."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.sheets import sheet_response, sheet_schema
from healthapp.api.shared.views import Records, routes
from healthapp.fleet.models import Aircraft
from healthapp.health.checks import checks_of
from healthapp.health.gathering import with_worst_zone
from healthapp.recordings.exports import observations_sheet, samples_sheet
from healthapp.recordings.models import LOG_KINDS, Observation, Recording, Upload


class RecordingSerializer(serializers.ModelSerializer[Recording]):
    file = serializers.CharField(source="file.name")
    upload = serializers.IntegerField(source="file.upload_id")
    worst_zone = serializers.CharField(allow_null=True, help_text="Of its findings.")

    class Meta:
        model = Recording
        fields = [
            *("id", "file", "upload", "aircraft", "kind", "format", "start", "seconds"),
            *("running_hours", "airborne_hours", "landings", "parameters", "meters", "quality"),
            "worst_zone",
        ]


class RecordingFilter(filters.FilterSet):
    upload = by_id(Upload, "file__upload")
    sort = filters.OrderingFilter(
        fields={"time": "start", "seconds": "seconds", "landings": "landings"}
    )

    class Meta:
        model, fields = Recording, ["aircraft", "kind"]


@requires(Right.VIEW)
class Recordings(Records):
    """Flights, ground runs, tables and captures, newest first. A second copy is left out."""

    queryset = with_worst_zone(Recording.objects.filter(counted=True)).select_related("file")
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


class ObservationFilter(filters.FilterSet):
    aircraft = by_id(Aircraft, "recording__aircraft")
    labelled = filters.BooleanFilter(method="with_label")

    class Meta:
        model, fields = Observation, ["component", "recording", "source", "label"]

    def with_label(
        self, rows: QuerySet[Observation], name: str, has: bool
    ) -> QuerySet[Observation]:
        return rows.exclude(label="") if has else rows.filter(label="")


@requires(Right.VIEW)
class Observations(Records):
    """What a flight, a cycle or a capture showed of a component, in its parameters' units."""

    queryset = Observation.objects.filter(counted=True).order_by("component_id", "order")
    filterset_class = ObservationFilter

    def get_serializer_class(self) -> type[ObservationSerializer]:
        return CheckedObservationSerializer if self.action == "retrieve" else ObservationSerializer

    @sheet_schema()
    @action(detail=False, pagination_class=None)
    def export(self, request: Request) -> HttpResponseBase:
        """In your units."""
        chosen = self.filter_queryset(self.get_queryset())
        sheet = observations_sheet(chosen, self.user.preferred_units)
        return sheet_response(request, "observations", sheet)


urlpatterns = routes({"recordings": Recordings, "observations": Observations})
