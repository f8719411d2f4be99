from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import Records, Shape
from healthapp.cases import catalogue
from healthapp.cases.models import FailureMode, Feature


class FailureModeSerializer(serializers.ModelSerializer[FailureMode]):
    class Meta:
        model = FailureMode
        fields = ["id", "name", "recognition", "model_written", "confirmed", "retired"]


class FeatureSerializer(serializers.ModelSerializer[Feature]):
    categories = serializers.ListField(child=serializers.CharField(), required=False)

    class Meta:
        model = Feature
        fields = [*FailureModeSerializer.Meta.fields, "group", "form", "unit", "categories"]


class Entries(Records):
    serializer_class: Shape

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        catalogue.install_starter()
        return super().filter_queryset(queryset)

    def create(self, request: Request) -> Response:
        given = self.valid(self.serializer_class)
        return self.answer(catalogue.add_entry(self.user, self.get_queryset().model, **given), 201)

    @requires(Right.APPROVE)
    def partial_update(self, request: Request, pk: int) -> Response:
        entry, given = self.get_object(), self.valid(self.serializer_class, partial=True)
        return self.answer(catalogue.change_entry(self.user, entry, **given))

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int) -> Response:
        """Says that a manager has checked its text."""
        catalogue.confirm_entry(self.user, entry := self.get_object())
        return self.answer(entry)


@requires(Right.VIEW, write=Right.ENTER_CASES)
class Features(Entries):
    """What can be seen on a failed part, or in its recorded data."""

    queryset, serializer_class = Feature.objects.all(), FeatureSerializer
    filterset_fields = ["name", "group", "retired"]


@requires(Right.VIEW, write=Right.ENTER_CASES)
class FailureModes(Entries):
    """The ways in which parts fail."""

    queryset, serializer_class = FailureMode.objects.all(), FailureModeSerializer
    filterset_fields = ["name", "retired"]
