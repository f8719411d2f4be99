from functools import cached_property
from typing import Any

from rest_framework import serializers

from healthapp.api.shared.fields import MessageField, OneFileSerializer, optional_id
from healthapp.cases import catalogue
from healthapp.cases.cases import MOST_CONFIRMED_AT_ONCE, state_of
from healthapp.cases.models import Case, Feature, Photograph
from healthapp.fleet.models import ComponentType
from healthapp.health.models import Alert


class FeatureValuesField(serializers.DictField):
    def __init__(self, **options: Any) -> None:
        help_text = (
            "By feature name: true, false, a number in the feature's unit, or a category. "
            "What is null or left out is unknown."
        )
        super().__init__(**{"help_text": help_text, **options})

    @cached_property
    def _features(self) -> dict[str, Feature]:
        return catalogue.features_by_id()

    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return {each.name: value[pk] for pk, each in self._features.items() if pk in value}


class PhotographSerializer(serializers.ModelSerializer[Photograph]):
    class Meta:
        model, fields = Photograph, ["id", "name"]


class CaseSummarySerializer(serializers.ModelSerializer[Case]):
    mode_name = serializers.CharField(source="mode.name", read_only=True, allow_null=True)
    state = serializers.SerializerMethodField(help_text="`waiting`, `confirmed` or `retired`.")

    class Meta:
        model = Case
        fields = [
            *("id", "state", "component_type", "component", "description"),
            *("mode", "mode_name", "cause", "remedy", "simulated"),
        ]
        read_only_fields = ["simulated"]

    def get_state(self, case: Case) -> str:
        return state_of(case)


class CaseSerializer(CaseSummarySerializer):
    features = FeatureValuesField(required=False)
    alert = serializers.IntegerField(source="alert_id", read_only=True, allow_null=True)
    photographs = PhotographSerializer(source="shown", many=True, read_only=True)

    class Meta(CaseSummarySerializer.Meta):
        fields = [
            *CaseSummarySerializer.Meta.fields,
            *("features", "alert", "photographs"),
            *("entered_by", "entered_at", "confirmed_by", "confirmed_at"),
        ]


class NewCaseSerializer(CaseSerializer):
    alert = serializers.PrimaryKeyRelatedField(  # type: ignore[assignment]
        queryset=Alert.objects.all(),
        required=False,
        help_text="Gives the case its component, and its findings and values as features.",
    )


class CaseListSerializer(serializers.Serializer[None]):
    cases = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Case.objects.all()),
        max_length=MOST_CONFIRMED_AT_ONCE,
    )


class PhotographFilesSerializer(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(), allow_empty=False)


class CaseSheetSerializer(OneFileSerializer):
    component_type = optional_id(ComponentType)
    add_unknown = serializers.BooleanField(
        default=False, help_text="Add its new features, values and modes to the catalogue."
    )
    confirm = serializers.BooleanField(default=False, help_text="For managers.")


class ImportedCasesSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    skipped = serializers.IntegerField()
    confirmed = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class SeenFeaturesSerializer(serializers.Serializer[Any]):
    component_type = optional_id(ComponentType)
    features = FeatureValuesField()


class ComparisonSerializer(serializers.Serializer[Any]):
    feature = serializers.CharField()
    here = MessageField()
    there = MessageField()


class NearCaseSerializer(serializers.Serializer[Any]):
    case = CaseSummarySerializer()
    similarity = serializers.FloatField()
    agree = ComparisonSerializer(many=True)
    differ = ComparisonSerializer(many=True)


class LikelyModeSerializer(serializers.Serializer[Any]):
    mode = serializers.IntegerField(source="mode.pk")
    name = serializers.CharField(source="mode.name")
    similarity = serializers.FloatField(help_text="Of its nearest case.")
    share = serializers.FloatField(allow_null=True, help_text="Only with weights by gradient.")
    cases = serializers.IntegerField()


class NextLookSerializer(serializers.Serializer[Any]):
    feature = serializers.CharField()
    expected = serializers.ListField(child=MessageField())


class FailureDiagnosisSerializer(serializers.Serializer[Any]):
    outcome = serializers.CharField(
        help_text="`identified`, `nothing_close`, `too_little_known` or `no_cases`."
    )
    message = serializers.CharField()
    modes = LikelyModeSerializer(many=True)
    nearest = NearCaseSerializer(many=True)
    look_at = NextLookSerializer(allow_null=True)
    version = serializers.IntegerField(source="version.pk", allow_null=True)
    simulated = serializers.BooleanField()
