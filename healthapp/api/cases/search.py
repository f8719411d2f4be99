from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.cases.serializers import CaseSummarySerializer, NearCaseSerializer
from healthapp.api.shared.fields import OneFileSerializer
from healthapp.api.shared.views import Endpoint, Records
from healthapp.cases import logbooks, search
from healthapp.cases.models import Logbook, LogEntry
from healthapp.cases.tables import content_of
from healthapp.health.alert_cases import past_problems
from healthapp.health.models import Alert


class LogEntrySerializer(serializers.ModelSerializer[LogEntry]):
    class Meta:
        model = LogEntry
        fields = ["id", "logbook", "reference", "date", "aircraft", "problem", "action", "times"]


class SearchWordsSerializer(serializers.Serializer[None]):
    q = serializers.CharField(max_length=search.LONGEST_QUERY)
    source = serializers.ChoiceField(list(search.SOURCES), default="")  # type: ignore[assignment]


class HitSerializer(serializers.Serializer[Any]):
    score = serializers.FloatField()
    case = CaseSummarySerializer(allow_null=True)
    entry = LogEntrySerializer(allow_null=True)


class PastProblemsSerializer(serializers.Serializer[Any]):
    own = CaseSummarySerializer(many=True, help_text="The cases made from this alert.")
    cases = NearCaseSerializer(many=True)
    words = serializers.CharField(help_text="What the logbooks were searched for.")
    entries = HitSerializer(many=True)


class LogbookSerializer(serializers.ModelSerializer[Logbook]):
    class Meta:
        model, exclude = Logbook, ["original"]


@requires(Right.VIEW, write=Right.ENTER_CASES)
class Logbooks(Records):
    """Imported files of problems and actions."""

    queryset, serializer_class = Logbook.objects.all(), LogbookSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=OneFileSerializer, responses={201: LogbookSerializer})
    def create(self, request: Request) -> Response:
        file = self.valid(OneFileSerializer)["file"]
        return self.answer(logbooks.import_logbook(self.user, *content_of(file)), 201)

    @requires(Right.WITHDRAW_UPLOADS)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: int) -> Response:
        logbooks.withdraw_logbook(self.user, logbook := self.get_object())
        return self.answer(logbook)


@requires(Right.VIEW)
class Search(Endpoint):
    queryset, serializer_class = Logbook.objects.none(), HitSerializer

    @extend_schema(parameters=[SearchWordsSerializer])
    def list(self, request: Request) -> Response:
        """Cases and logbook entries, best first. Also gives `corrected` and `unmatched` words."""
        asked = self.asked(SearchWordsSerializer)
        hits = search.search(asked["q"], asked["source"])
        response = self.listing(hits, HitSerializer, filters=asked)
        response.data.update(corrected=dict(hits.corrections), unmatched=hits.unmatched)
        return response


@requires(Right.VIEW)
class PastProblems(Endpoint):
    """The confirmed cases and the logbook entries that looked like an alert."""

    queryset, serializer_class = Alert.objects.all(), PastProblemsSerializer

    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(self.get_serializer(past_problems(self.get_object())).data)
