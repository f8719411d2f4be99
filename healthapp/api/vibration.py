"""Vibration captures, their bearings, and labelling."""

from typing import Any

from django.urls import path
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.readers.captures.settings import UNITS
from diagnostics.vibration.geometry import FAULTS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.filters import Words, by_id
from healthapp.api.shared.views import Endpoint, Records, routes
from healthapp.fleet.models import Aircraft, Component, ComponentType
from healthapp.learning import capture_models, labelling
from healthapp.learning.gathering import HEALTHY
from healthapp.recordings.captures import bearings, changes, queries
from healthapp.recordings.captures.curves import curves_of
from healthapp.recordings.labels import label_observations
from healthapp.recordings.models import Observation, Upload


class DiagnosisSerializer(serializers.Serializer[Any]):
    fault = serializers.CharField(help_text=f"One of: {', '.join(queries.DIAGNOSES)}.")
    reason = serializers.CharField()
    frequencies = serializers.DictField(child=serializers.FloatField())
    band = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class CaptureSerializer(serializers.ModelSerializer[Observation]):
    id = serializers.IntegerField(source="recording_id", help_text="That of its recording.")
    observation = serializers.IntegerField(source="pk")
    file = serializers.CharField(source="recording.file.name")
    seconds = serializers.FloatField(source="recording.seconds")
    sample_rate = serializers.FloatField(source="detail.settings.sample_rate")
    rpm = serializers.FloatField(source="detail.settings.rpm")
    channel = serializers.CharField(source="detail.settings.channel")
    channels = serializers.ListField(
        source="detail.settings.channels", child=serializers.CharField()
    )
    diagnosis = DiagnosisSerializer(source="detail.diagnosis")
    pending = serializers.SerializerMethodField(help_text="It is being diagnosed again.")

    class Meta:
        model = Observation
        fields = [
            *("id", "observation", "component", "file", "time", "seconds", "sample_rate", "rpm"),
            *("channel", "channels", "diagnosis", "pending", "values", "label"),
        ]

    def get_pending(self, capture: Observation) -> bool:
        return queries.is_stale(capture)


class CaptureCorrectionSerializer(serializers.Serializer[Any]):
    sample_rate = serializers.FloatField(required=False)
    rpm = serializers.FloatField(required=False)
    channel = serializers.CharField(required=False, max_length=200)


class CaptureLabelSerializer(serializers.Serializer[Any]):
    label = serializers.CharField(  # type: ignore[assignment]
        allow_blank=True, help_text=f"For a model: {', '.join(capture_models.CAPTURE_GRADES)}."
    )

    def validate_label(self, label: str) -> str:
        """A diagnosis's `fault` stands for its grade, which is spelt as the pages say it."""
        return (FAULTS | {"none": HEALTHY}).get(label, label)


class CaptureFilter(filters.FilterSet):
    q = Words(
        *("component__name", "component__aircraft__registration", "recording__file__name"),
        label="Bearing, aircraft or file",
    )
    upload = by_id(Upload, "recording__file__upload")
    component = by_id(Component)
    aircraft = by_id(Aircraft, "component__aircraft")
    fault = filters.ChoiceFilter(
        "detail__diagnosis__fault", choices=list(queries.DIAGNOSES.items())
    )


@requires(Right.VIEW)
class Captures(Records):
    """Vibration captures with their diagnoses, the newest first. Send them to `uploads/`."""

    queryset = queries.captures()
    serializer_class, filterset_class = CaptureSerializer, CaptureFilter
    lookup_field, lookup_url_kwarg = "recording", "pk"

    @requires(Right.ASSESS)
    @extend_schema(request=CaptureCorrectionSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Corrects its rate, speed or channel. A job then diagnoses it again."""
        capture = self.get_object()
        changes.correct_capture(self.user, capture, **self.valid(CaptureCorrectionSerializer))
        return self.answer(capture)

    @requires(Right.LABEL)
    @extend_schema(request=CaptureLabelSerializer)
    @action(detail=True, methods=["post"])
    def label(self, request: Request, pk: int) -> Response:
        """A blank label takes it away."""
        capture = self.get_object()
        label_observations(self.user, [capture], **self.valid(CaptureLabelSerializer))
        return self.answer(capture)

    @extend_schema(responses=dict[str, list[list[float]]])
    @action(detail=True)
    def curves(self, request: Request, pk: int) -> Response:
        """`waveform`, `spectrum` and `envelope` as [x, y], thinned to their peaks, and `modes`."""
        curves = curves_of(self.get_object())
        return Response({name: rows.round(7).tolist() for name, rows in curves.items()})


class BearingDescriptionSerializer(serializers.Serializer[Any]):
    elements = serializers.IntegerField(required=False)
    element_diameter = serializers.FloatField(required=False)
    pitch_diameter = serializers.FloatField(required=False)
    contact_angle = serializers.FloatField(required=False, help_text="In degrees.")
    inner_race = serializers.FloatField(required=False, help_text="In place of the geometry.")
    outer_race = serializers.FloatField(required=False)
    rolling_element = serializers.FloatField(required=False, help_text="Twice the spin.")
    cage = serializers.FloatField(required=False)
    sample_rate = serializers.FloatField(required=False, help_text="For files that do not say.")
    rpm = serializers.FloatField(required=False)
    channel = serializers.CharField(required=False, max_length=60)
    unit = serializers.CharField(required=False, help_text=" or ".join(UNITS))


class NewBearingSerializer(BearingDescriptionSerializer):
    name = serializers.CharField()
    serial_number = serializers.CharField(default="", allow_blank=True)


class BearingSerializer(serializers.ModelSerializer[Component]):
    description = serializers.SerializerMethodField()
    orders = serializers.SerializerMethodField()

    class Meta:
        model = Component
        fields = ["id", "name", "component_type", "serial_number", "aircraft", "status"]
        fields += ["description", "orders"]

    def get_description(self, bearing: Component) -> dict[str, Any]:
        return bearings.description_of(bearing)

    def get_orders(self, bearing: Component) -> dict[str, float]:
        return bearings.orders_of(bearing)


@requires(Right.VIEW, write=Right.MANAGE_FLEET)
class Bearings(Records):
    """The components that are judged by vibration, with their geometry."""

    queryset, serializer_class = bearings.bearings(), BearingSerializer

    @extend_schema(request=NewBearingSerializer, responses={201: BearingSerializer})
    def create(self, request: Request) -> Response:
        bearing = bearings.add_bearing(self.user, **self.valid(NewBearingSerializer))
        return self.answer(bearing, 201)

    @extend_schema(request=BearingDescriptionSerializer)
    def update(self, request: Request, pk: int) -> Response:
        """Replaces its description. Its captures are diagnosed again."""
        bearing = self.get_object()
        bearings.describe_bearing(self.user, bearing, **self.valid(BearingDescriptionSerializer))
        return self.answer(bearing)


class CandidateSerializer(serializers.Serializer[Any]):
    observation = serializers.IntegerField(source="observation_id")
    votes = serializers.ListField(child=serializers.CharField())
    disputed = serializers.BooleanField()


class CaptureModelSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    component_type = serializers.PrimaryKeyRelatedField(queryset=ComponentType.objects.all())
    features = serializers.ChoiceField(
        list(capture_models.FEATURE_SETS), default="rich", write_only=True
    )


class Labelling(Endpoint):
    queryset, serializer_class = labelling.labelling_models(), CandidateSerializer

    @requires(Right.LABEL)
    @extend_schema(responses=CandidateSerializer(many=True))
    def worth_labelling(self, request: Request, pk: int) -> Response:
        """A tri-training model's unlabelled observations, those that are disputed first."""
        return self.listing(labelling.worth_labelling(self.get_object()), CandidateSerializer)

    @requires(Right.TRAIN)
    @extend_schema(request=CaptureModelSerializer, responses={201: CaptureModelSerializer})
    def create(self, request: Request) -> Response:
        """Sets up a tri-training model of which fault a bearing has. Train it as any other."""
        model = capture_models.define_capture_model(self.user, **self.valid(CaptureModelSerializer))
        return self.show(model, CaptureModelSerializer, 201)


urlpatterns = [
    *routes({"captures": Captures, "bearings": Bearings}),
    path("capture-models/", Labelling.as_view({"post": "create"}), name="capture-models"),
    path(
        "models/<int:pk>/worth-labelling/",
        Labelling.as_view({"get": "worth_labelling"}),
        name="worth-labelling",
    ),
]
