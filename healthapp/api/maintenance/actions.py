from typing import Any

from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from diagnostics.readers.mapping import DATE_ORDERS
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.operations import JobSerializer
from healthapp.api.shared.fields import OneFileSerializer
from healthapp.api.shared.filters import Words, by_id
from healthapp.api.shared.sheets import sheet_response, sheet_schema
from healthapp.api.shared.views import Records
from healthapp.health.models import Alert
from healthapp.jobs.models import Job
from healthapp.maintenance import actions
from healthapp.maintenance.fixes import WORDS, fix_of
from healthapp.maintenance.history.background import start_import
from healthapp.maintenance.history.sheet import MAX_BYTES, example
from healthapp.maintenance.models import Action

_CORRECTABLE = [
    *("time", "description", "performed_by", "work_order", "meter", "hours", "cycles"),
    *("alerts", "intervals", "parameters", "part_renewed", "after_cycle"),
    *("removal", "failure_confirmed"),
]


class ActionCorrectionSerializer(serializers.ModelSerializer[Action]):
    parameters = serializers.ListField(
        child=serializers.CharField(max_length=60),
        required=False,
        max_length=200,
        help_text="Whose baseline it bears on, such as `cht3`. By default its alerts', or all.",
    )

    class Meta:
        model, fields = Action, _CORRECTABLE
        extra_kwargs = {
            "meter": {"required": False, "help_text": "That `hours` and `cycles` were read from."},
            "after_cycle": {"help_text": "Among rows with no dates. By default the last one."},
        }


class NewActionSerializer(ActionCorrectionSerializer):
    serial_number = serializers.CharField(
        max_length=60, required=False, help_text="In place of `replacement`. Added if it is new."
    )
    hours_since_new = serializers.FloatField(required=False, help_text="Of the part fitted.")
    cycles_since_new = serializers.IntegerField(required=False, help_text="Of the part fitted.")
    close_as = serializers.ChoiceField(
        Alert.HUMAN_OUTCOMES, required=False, help_text="Also closes `alerts`. For a manager."
    )

    class Meta(ActionCorrectionSerializer.Meta):
        fields = ["component", "kind", *_CORRECTABLE, "replacement", "serial_number"]
        fields += ["hours_since_new", "cycles_since_new", "close_as"]


class ActionSerializer(ActionCorrectionSerializer):
    class Meta(ActionCorrectionSerializer.Meta):
        fields = ["id", "component", "aircraft", "kind", *_CORRECTABLE, "replacement"]
        fields += ["recorded_by", "recorded_at", "voided_at", "void_reason"]


class FixSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField(list(WORDS))
    sentence = serializers.CharField()
    clean_flights = serializers.IntegerField()
    finding = serializers.IntegerField(source="finding.pk", allow_null=True)


class ActionWithFixSerializer(ActionSerializer):
    fix = FixSerializer(allow_null=True, read_only=True)

    class Meta(ActionSerializer.Meta):
        fields = [*ActionSerializer.Meta.fields, "fix"]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.fix = fix_of(instance)
        return super().to_representation(instance)


class VoidingSerializer(serializers.Serializer[None]):
    reason = serializers.CharField()


class HistoryFileSerializer(OneFileSerializer):
    date_order = serializers.ChoiceField(list(DATE_ORDERS), default="")


class HistoryImportedSerializer(serializers.Serializer[Any]):
    components = serializers.IntegerField()
    installations = serializers.IntegerField()
    readings = serializers.IntegerField()
    actions = serializers.IntegerField()
    unread_columns = serializers.ListField(child=serializers.CharField())


class ActionFilter(filters.FilterSet):
    q = Words(
        *("description", "work_order", "performed_by", "component__serial_number"),
        label="Words, work order or serial number",
    )
    alert = by_id(Alert, "alerts")
    void = filters.BooleanFilter("voided_at", "isnull", exclude=True)
    shop_finding = filters.BooleanFilter(
        "failure_confirmed", "isnull", exclude=True, label="`failure_confirmed` is known"
    )
    sort = filters.OrderingFilter(fields=["time", "kind", "work_order"])

    class Meta:
        model = Action
        fields = ["aircraft", "component", "kind", "work_order", "removal", "failure_confirmed"]


@requires(Right.VIEW, write=Right.RECORD_WORK)
class Actions(Records):
    """Work that was done. Removals, replacements and `part_renewed` are a manager's.

    The list leaves out void entries, unless `void` is given.
    """

    queryset = Action.objects.prefetch_related("alerts", "intervals")
    filterset_class = ActionFilter

    def get_queryset(self) -> Any:
        rows = super().get_queryset()
        standing = self.action == "list" and not self.request.query_params.get("void")
        return rows.filter(voided_at=None) if standing else rows

    def get_serializer_class(self) -> type[ActionSerializer]:
        return ActionSerializer if self.action == "list" else ActionWithFixSerializer

    @extend_schema(request=NewActionSerializer, responses={201: ActionWithFixSerializer})
    def create(self, request: Request) -> Response:
        return self.answer(actions.record(self.user, **self.valid(NewActionSerializer)), 201)

    @extend_schema(request=ActionCorrectionSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        """Corrects it, or adds the shop's finding. The audit trail keeps what it said before."""
        entry, changes = self.get_object(), self.valid(ActionCorrectionSerializer, partial=True)
        actions.correct(self.user, entry, **changes)
        return self.answer(entry)

    @extend_schema(request=VoidingSerializer)
    @action(detail=True, methods=["post"])
    def void(self, request: Request, pk: int) -> Response:
        """Takes back all that it did, except the closing of alerts."""
        actions.void(self.user, entry := self.get_object(), **self.valid(VoidingSerializer))
        return self.answer(entry)

    @requires(Right.MANAGE_FLEET)
    @extend_schema(
        request=HistoryFileSerializer,
        responses={200: HistoryImportedSerializer, 202: JobSerializer},
    )
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def import_history(self, request: Request) -> Response:
        """Components and their history from a spreadsheet: all or nothing. Counts what was new.

        Over 300 rows it answers 202 with a job, which keeps the good rows and names the others.
        """
        given = self.valid(HistoryFileSerializer)
        file = given["file"]
        result = start_import(self.user, file.read(MAX_BYTES + 1), file.name, given["date_order"])
        if isinstance(result, Job):
            return self.show(result, JobSerializer, 202)
        return self.show(result, HistoryImportedSerializer)

    @requires(Right.MANAGE_FLEET)
    @sheet_schema()
    @action(detail=False)
    def example(self, request: Request) -> HttpResponseBase:
        """A spreadsheet with the columns that `import/` reads."""
        return sheet_response(request, "history-example", example())
