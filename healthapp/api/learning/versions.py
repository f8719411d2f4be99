from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning import serializers
from healthapp.api.learning.models import STARTED, started
from healthapp.api.shared.views import Records
from healthapp.learning import approvals, exchange, trials, versions
from healthapp.learning.models import Version


@requires(Right.VIEW, write=Right.TRAIN)
class Versions(Records):
    """One trained, written or imported state of a model. Once ready, it never changes."""

    queryset = Version.objects.select_related("model").prefetch_related("jobs").order_by("-id")
    filterset_fields = ["model", "state"]

    def get_queryset(self) -> Any:
        found = super().get_queryset()
        return found.defer("inputs", "scores", "details") if self.action == "list" else found

    def get_serializer_class(self) -> Any:
        if self.action == "list":
            return serializers.ModelVersionSerializer
        return serializers.ModelVersionDetailSerializer

    @requires(Right.APPROVE)
    @extend_schema(request=serializers.ModelApprovalSerializer)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, pk: int) -> Response:
        """To go back, approve an earlier version."""
        version = self.get_object()
        approvals.approve(self.user, version, **self.valid(serializers.ModelApprovalSerializer))
        return self.answer(version)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        versions.cancel(self.user, version := self.get_object())
        return self.answer(version)

    @extend_schema(request=serializers.ModelChangesSerializer, responses=STARTED)
    @action(detail=True, methods=["post"])
    def edit(self, request: Request, pk: int) -> Response:
        """A new version with these changes. Editing learned rules takes a manager."""
        parent, given = self.get_object(), self.valid(serializers.ModelChangesSerializer)
        return started(versions.edit(self.user, parent.model, given["changes"], parent))

    @requires(Right.VIEW)
    @extend_schema(
        request=serializers.ModelTrialSerializer, responses=serializers.ModelTrialSerializer
    )
    @action(detail=True, methods=["post"], url_path="try", url_name="try")
    def try_(self, request: Request, pk: int) -> Response:
        """The verdict on values that you give. Nothing is kept."""
        trial = trials.try_inputs(self.get_object(), **self.valid(serializers.ModelTrialSerializer))
        return self.show(trial, serializers.ModelTrialSerializer)

    @requires(Right.TRAIN)
    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def export(self, request: Request, pk: int) -> HttpResponse:
        return exchange.download(self.get_object())
