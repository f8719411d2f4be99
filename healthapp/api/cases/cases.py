from django.db.models import Prefetch
from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.cases import serializers as shapes
from healthapp.api.shared.filters import by_id
from healthapp.api.shared.sheets import sheet_response, sheet_schema
from healthapp.api.shared.views import Endpoint, Records
from healthapp.cases import cases, identifying, photographs, spreadsheet
from healthapp.cases.filters import CaseFilter
from healthapp.cases.models import Case, Photograph
from healthapp.cases.tables import content_of
from healthapp.fleet.models import Component
from healthapp.health import alert_cases

_SHOWN = Photograph.objects.filter(retired=False)


class CaseApiFilter(CaseFilter):
    component = by_id(Component)
    alert = filters.NumberFilter("alert_id")


@requires(Right.VIEW, write=Right.ENTER_CASES)
class Cases(Records):
    """Failures that were analysed. Only confirmed ones give a diagnosis."""

    queryset = Case.objects.select_related("mode").prefetch_related(
        Prefetch("photographs", _SHOWN, to_attr="shown")
    )
    serializer_class, filterset_class = shapes.CaseSerializer, CaseApiFilter

    @extend_schema(request=shapes.NewCaseSerializer, responses={201: shapes.CaseSerializer})
    def create(self, request: Request) -> Response:
        given = self.valid(shapes.NewCaseSerializer)
        enter = alert_cases.enter_case_from if "alert" in given else cases.enter_case
        return self.answer(enter(self.user, **given), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        """`features` replaces them all. A confirmed case that changes waits for a manager again."""
        case, given = self.get_object(), self.valid(shapes.CaseSerializer, partial=True)
        return self.answer(cases.change_case(self.user, case, **given))

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        cases.confirm_cases(self.user, [case := self.get_object()])
        return self.answer(case)

    @requires(Right.APPROVE)
    @extend_schema(request=shapes.CaseListSerializer, responses={204: None})
    @action(detail=False, methods=["post"], url_path="confirm-many")
    def confirm_many(self, request: Request) -> Response:
        """Confirms all of them, or none."""
        cases.confirm_cases(self.user, **self.valid(shapes.CaseListSerializer))
        return Response(status=204)

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: int) -> Response:
        cases.retire_case(self.user, case := self.get_object())
        return self.answer(case)

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: int) -> Response:
        cases.retire_case(self.user, case := self.get_object(), retired=False)
        return self.answer(case)

    @extend_schema(request=shapes.PhotographFilesSerializer, responses={201: shapes.CaseSerializer})
    @action(detail=True, methods=["post"], url_path="photographs", parser_classes=[MultiPartParser])
    def add_photographs(self, request: Request, pk: int) -> Response:
        case, files = self.get_object(), self.valid(shapes.PhotographFilesSerializer)["file"]
        return self.answer(
            cases.change_case(self.user, case, photographs.read_pictures(files)), 201
        )

    @requires(Right.VIEW)
    @extend_schema(
        request=shapes.SeenFeaturesSerializer, responses=shapes.FailureDiagnosisSerializer
    )
    @action(detail=False, methods=["post"])
    def identify(self, request: Request) -> Response:
        """The likely modes and the nearest cases. Nothing is kept."""
        diagnosis = identifying.identify(**self.valid(shapes.SeenFeaturesSerializer))
        return self.show(diagnosis, shapes.FailureDiagnosisSerializer)

    @extend_schema(
        request=shapes.CaseSheetSerializer, responses={201: shapes.ImportedCasesSerializer}
    )
    @action(
        detail=False,
        methods=["post"],
        url_path="import",
        url_name="import",
        parser_classes=[MultiPartParser],
    )
    def import_sheet(self, request: Request) -> Response:
        """All of the file, or none."""
        given = self.valid(shapes.CaseSheetSerializer)
        done = spreadsheet.import_cases(self.user, *content_of(given.pop("file")), **given)
        return self.show(done, shapes.ImportedCasesSerializer, 201)

    @sheet_schema()
    @action(detail=False)
    def blank(self, request: Request) -> HttpResponseBase:
        """A sheet to fill in and import, with every feature."""
        return sheet_response(request, "cases", spreadsheet.export_cases(Case.objects.none()))

    @sheet_schema()
    @action(detail=False, pagination_class=None)
    def export(self, request: Request) -> HttpResponseBase:
        chosen = self.filter_queryset(Case.objects.all())
        return sheet_response(request, "cases", spreadsheet.export_cases(chosen))


@requires(Right.VIEW, write=Right.ENTER_CASES)
class Photographs(Endpoint):
    """Add one with `cases/{id}/photographs/`."""

    queryset, serializer_class = _SHOWN, shapes.PhotographSerializer

    @extend_schema(
        parameters=[OpenApiParameter("small", bool)], responses={(200, "image/jpeg"): bytes}
    )
    def retrieve(self, request: Request, pk: int) -> HttpResponseBase:
        """The picture, without its metadata."""
        return photographs.shown(self.get_object(), request.query_params.get("small") == "true")

    def destroy(self, request: Request, pk: int) -> Response:
        photographs.remove(self.user, self.get_object())
        return Response(status=204)

    @requires(Right.DOWNLOAD_ORIGINALS)
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def original(self, request: Request, pk: int) -> HttpResponseBase:
        """The file, byte for byte."""
        return photographs.original(self.user, self.get_object())
