from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.cases import serializers as shapes
from healthapp.api.shared.views import Endpoint, Records
from healthapp.cases import logbooks, search
from healthapp.cases.models import Logbook
from healthapp.cases.tables import content_of
from healthapp.health.alert_cases import past_problems
from healthapp.health.models import Alert


class LogbookSerializer(serializers.ModelSerializer[Logbook]):
    class Meta:
        model, exclude = Logbook, ["original"]


@requires(Right.VIEW, write=Right.ENTER_CASES)
class Logbooks(Records):
    """Imported files of problems and actions."""

    queryset, serializer_class = Logbook.objects.all(), LogbookSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.LogbookFileSerializer, responses={201: LogbookSerializer})
    def create(self, request: Request) -> Response:
        file = self.valid(shapes.LogbookFileSerializer)["file"]
        return self.answer(logbooks.import_logbook(self.user, *content_of(file)), 201)

    @requires(Right.WITHDRAW_UPLOADS)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: int) -> Response:
        logbooks.withdraw_logbook(self.user, logbook := self.get_object())
        return self.answer(logbook)


@requires(Right.VIEW)
class Search(Endpoint):
    queryset, serializer_class = Logbook.objects.none(), shapes.HitSerializer

    @extend_schema(parameters=[shapes.SearchWordsSerializer])
    def list(self, request: Request) -> Response:
        """Cases and logbook entries, best first. Also gives `corrected` and `unmatched` words."""
        asked = shapes.SearchWordsSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        hits = search.search(asked.validated_data["q"], asked.validated_data.get("source", ""))
        response = self.listing(hits, shapes.HitSerializer)
        response.data.update(corrected=dict(hits.corrections), unmatched=hits.unmatched)
        return response


@requires(Right.VIEW)
class PastProblems(Endpoint):
    """The confirmed cases and the logbook entries that looked like an alert."""

    queryset, serializer_class = Alert.objects.all(), shapes.PastProblemsSerializer

    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(self.get_serializer(past_problems(self.get_object())).data)
