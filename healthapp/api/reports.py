from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import OwnerSerializer
from healthapp.api.shared.views import Records, routes
from healthapp.reports import issuing
from healthapp.reports.downloads import download
from healthapp.reports.models import Kind, Report


class ReportSerializer(serializers.ModelSerializer[Report]):
    state = serializers.CharField(help_text="making, issued or failed")
    requested_by: Any = serializers.StringRelatedField(allow_null=True)

    class Meta:
        model = Report
        fields = [
            *("id", "job", "kind", "aircraft", "component", "subject", "start", "end", "state"),
            *("requested_by", "requested_at", "issued_at", "headline", "simulated", "sha256"),
        ]


class NewReportSerializer(OwnerSerializer):
    kind = serializers.ChoiceField(Kind.choices)
    first_day = serializers.DateField(required=False, allow_null=True)
    last_day = serializers.DateField(required=False, allow_null=True)


@requires(Right.VIEW, write=Right.MAKE_REPORTS)
class Reports(Records):
    """Frozen documents. Until its job has succeeded, a report's files answer 404."""

    queryset = Report.objects.select_related("requested_by", "job")
    serializer_class, filterset_fields = ReportSerializer, ["kind", "aircraft", "component"]

    @extend_schema(request=NewReportSerializer, responses={202: ReportSerializer})
    def create(self, request: Request) -> Response:
        """With no aircraft or component it is about the fleet. Days are for mis and reliability."""
        report = issuing.request_report(self.user, **self.valid(NewReportSerializer))
        return self.answer(report, 202)

    @extend_schema(responses={(200, issuing.FILES["pdf"][1]): bytes})
    @action(detail=True)
    def pdf(self, request: Request, pk: int) -> HttpResponse:
        return download(self.get_object(), "pdf")

    @extend_schema(responses={(200, issuing.FILES["workbook"][1]): bytes})
    @action(detail=True)
    def workbook(self, request: Request, pk: int) -> HttpResponse:
        return download(self.get_object(), "workbook")

    @extend_schema(responses={200: dict})
    @action(detail=True)
    def content(self, request: Request, pk: int) -> Response:
        """What the page shows: sections of text, figures, tables and SVG charts."""
        report = self.get_object()
        if not report.issued_at:
            raise Http404(issuing.NOT_ISSUED)
        return Response(issuing.content_of(report))


urlpatterns = routes({"reports": Reports})
