from typing import Any

from rest_framework import serializers

from healthapp.api.shared.fields import MessageField, OneFileSerializer
from healthapp.fleet.models import ComponentType
from healthapp.learning import versions
from healthapp.learning.models import MODEL_ZONES, Approval, Definition, Model, Verdict, Version

DEFINITION = [field.name for field in Definition._meta.fields]


def _names(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class ModelDefinitionSerializer(serializers.ModelSerializer[Model]):
    parameters = _names("From `component-types/{id}/inputs/`. Only the kind `cases` needs none.")
    grades = _names("The best first. With `failures` as the source of labels, leave them out.")
    attention = _names("The grades that raise a finding.")

    class Meta:
        model = Model
        fields = DEFINITION


class LearnedModelSerializer(ModelDefinitionSerializer):
    class Meta:
        model = Model
        fields = ["id", "component_type", "question", "kind", *DEFINITION]
        fields += ["approved", "zone", "retired"]
        read_only_fields = ["retired"]
        extra_kwargs = {"kind": {"help_text": "A name from `models/kinds/`."}}


class ModelVersionSerializer(serializers.ModelSerializer[Version]):
    approved = serializers.BooleanField(source="is_approved", read_only=True)
    progress = serializers.FloatField(read_only=True)

    class Meta:
        model = Version
        fields = [
            *("id", "model", "number", "origin", "parent", "created_by", "created_at"),
            *("state", "progress", "message", "jobs", "approved", "simulated"),
            *(*DEFINITION, "settings", "seed", "held_out", "notes", "reliability"),
        ]


class ModelVersionDetailSerializer(ModelVersionSerializer):
    class Meta(ModelVersionSerializer.Meta):
        fields = [*ModelVersionSerializer.Meta.fields, "inputs", "scores", "details"]


class PastApprovalSerializer(serializers.ModelSerializer[Approval]):
    class Meta:
        model, fields = Approval, ["version", "zone", "since", "user", "created_at"]


class AnswerOfModelSerializer(serializers.ModelSerializer[Verdict]):
    reasons = serializers.ListField(child=MessageField(), read_only=True)
    unassigned = serializers.FloatField(read_only=True)

    class Meta:
        model = Verdict
        fields = [
            *("decided", "attention", "headline", "grade", "beliefs", "unassigned"),
            *("value", "low", "high", "reasons"),
        ]


class VerdictSerializer(AnswerOfModelSerializer):
    class Meta(AnswerOfModelSerializer.Meta):
        fields = [
            *("id", "model", "version", "component", "observation", "latest"),
            *AnswerOfModelSerializer.Meta.fields,
        ]


class OpinionSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    headline = serializers.CharField()
    decided = serializers.BooleanField()
    attention = serializers.BooleanField()
    zone = serializers.CharField()
    beliefs = serializers.DictField(child=serializers.FloatField())
    unassigned = serializers.FloatField()
    disagreement = serializers.CharField()
    verdicts = VerdictSerializer(many=True)


class ModelTrialSerializer(serializers.Serializer[Any]):
    values = serializers.DictField(write_only=True, help_text="By name, in each parameter's unit.")
    verdict = AnswerOfModelSerializer(read_only=True)
    trace = serializers.DictField(read_only=True)


class ModelKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    method = serializers.CharField()
    summary = serializers.CharField()
    label_sources = serializers.ListField(child=serializers.CharField())
    written_by_hand = serializers.BooleanField()
    settings = serializers.SerializerMethodField(help_text="Each setting, with its default.")

    def get_settings(self, kind: Any) -> dict[str, Any]:
        return versions.checked_settings(kind, {})


class ModelInputSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    unit = serializers.CharField()
    categories = serializers.ListField(child=serializers.CharField())


class ModelTrainingSerializer(serializers.Serializer[Any]):
    settings = serializers.DictField(required=False, help_text="`models/kinds/` lists them.")
    seed = serializers.IntegerField(default=0)
    held_out = serializers.FloatField(
        default=versions.HELD_OUT, help_text="The share of components kept for scoring."
    )


class ModelChangesSerializer(serializers.Serializer[Any]):
    changes = serializers.JSONField(
        default=dict,
        help_text="For `rules`: `rules`, as in a version's `details`. For `belief_rules`: any of "
        "`referential_values`, `utilities`, `beliefs`, `rule_weights` and `attribute_weights`.",
    )


class ModelApprovalSerializer(serializers.Serializer[Any]):
    zone = serializers.ChoiceField(MODEL_ZONES, default="notify", help_text="Of its findings.")
    earlier = serializers.BooleanField(
        default=False, help_text="Also judge the observations that are here already."
    )


class ModelLabelsSerializer(serializers.Serializer[Any]):
    observations = serializers.ListField(child=serializers.IntegerField(), max_length=5000)
    grade = serializers.CharField(allow_blank=True)


class RunToFailureSerializer(serializers.Serializer[Any]):
    batch = serializers.CharField()
    failed = serializers.BooleanField(default=True)


class ModelImportSerializer(OneFileSerializer):
    component_type = serializers.PrimaryKeyRelatedField(
        queryset=ComponentType.objects.all(), allow_null=True, default=None
    )
