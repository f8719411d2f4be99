from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.learning import serializers
from healthapp.api.shared.views import Records
from healthapp.learning import (
    approvals,
    definitions,
    exchange,
    failures,
    labelling,
    verdicts,
    versions,
)
from healthapp.learning.kind import kinds
from healthapp.learning.models import Model, Version

STARTED = {202: serializers.ModelVersionSerializer}


def started(version: Version) -> Response:
    return Response(serializers.ModelVersionSerializer(version).data, 202)


@requires(Right.VIEW, write=Right.TRAIN)
class Models(Records):
    """A question about a component type. One of its versions at most is approved."""

    queryset = Model.objects.all()
    serializer_class = serializers.LearnedModelSerializer
    filterset_fields = ["component_type", "kind", "retired"]

    def create(self, request: Request) -> Response:
        given = {"component_type": None} | self.valid(serializers.LearnedModelSerializer)
        return self.answer(definitions.define(self.user, **given), 201)

    @extend_schema(request=serializers.ModelDefinitionSerializer)
    def partial_update(self, request: Request, pk: int) -> Response:
        model = self.get_object()
        changes = self.valid(serializers.ModelDefinitionSerializer, partial=True)
        return self.answer(definitions.redefine(self.user, model, **changes))

    @extend_schema(responses=serializers.ModelKindSerializer(many=True))
    @action(detail=False)
    def kinds(self, request: Request) -> Response:
        """The kinds of model, with their settings."""
        return self.listing(list(kinds().values()), serializers.ModelKindSerializer)

    @extend_schema(request=serializers.ModelImportSerializer, responses=STARTED)
    @action(detail=False, methods=["post"], url_path="import", url_name="import")
    def import_(self, request: Request) -> Response:
        """Adds an exported version, which is checked and scored by a job."""
        given = self.valid(serializers.ModelImportSerializer)
        return started(exchange.import_version(self.user, **given))

    @extend_schema(request=serializers.ModelTrainingSerializer, responses=STARTED)
    @action(detail=True, methods=["post"])
    def train(self, request: Request, pk: int) -> Response:
        """Starts a new version. Read `versions/{id}/` until its `state` is no longer `training`."""
        model, given = self.get_object(), self.valid(serializers.ModelTrainingSerializer)
        return started(versions.train(self.user, model, **given))

    @extend_schema(request=serializers.ModelChangesSerializer, responses=STARTED)
    @action(detail=True, methods=["post"])
    def write(self, request: Request, pk: int) -> Response:
        """A version of a kind that is written by hand. What is left out is proposed."""
        model, given = self.get_object(), self.valid(serializers.ModelChangesSerializer)
        return started(versions.edit(self.user, model, **given))

    @requires(Right.LABEL)
    @extend_schema(request=serializers.ModelLabelsSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def label(self, request: Request, pk: int) -> Response:
        """Gives observations one of the model's grades. A blank grade takes the label away."""
        model, given = self.get_object(), self.valid(serializers.ModelLabelsSerializer)
        labelling.label(self.user, model, given["observations"], given["grade"])
        return Response(status=204)

    @requires(Right.LABEL)
    @extend_schema(request=serializers.RunToFailureSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="ran-to-failure")
    def ran_to_failure(self, request: Request, pk: int) -> Response:
        """Records that each component of a batch failed after its last observation."""
        model, given = self.get_object(), self.valid(serializers.RunToFailureSerializer)
        if model.component_type is None:
            raise ValidationError("This model has no component type.")
        failures.mark_run_to_failure(self.user, model.component_type, **given)
        return Response(status=204)

    @extend_schema(responses=serializers.VerdictSerializer(many=True))
    @action(detail=True)
    def ranking(self, request: Request, pk: int) -> Response:
        """Each component's last verdict, the worst first."""
        return self.listing(verdicts.ranking(self.get_object()), serializers.VerdictSerializer)

    @extend_schema(responses=serializers.PastApprovalSerializer(many=True))
    @action(detail=True, url_path="approvals", url_name="approvals")
    def past_approvals(self, request: Request, pk: int) -> Response:
        """Who approved which version, the latest first."""
        return self.listing(self.get_object().approvals.all(), serializers.PastApprovalSerializer)

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="judge-earlier")
    def judge_earlier(self, request: Request, pk: int) -> Response:
        """Has the approved version judge every observation."""
        approvals.judge_earlier(self.user, model := self.get_object())
        return self.answer(model)

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: int) -> Response:
        approvals.withdraw(self.user, model := self.get_object())
        return self.answer(model)

    @requires(Right.APPROVE)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: int) -> Response:
        definitions.retire(self.user, model := self.get_object())
        return self.answer(model)
