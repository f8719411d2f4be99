"""Sending files and typed readings, and following their import."""

from collections.abc import Mapping
from typing import IO, Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import OwnerSerializer
from healthapp.api.shared.views import Endpoint, Records, routes
from healthapp.fleet.models import Component
from healthapp.recordings import questions, uploads, withdrawal
from healthapp.recordings.models import File, RememberedAnswer, Upload
from healthapp.recordings.originals import download_original
from healthapp.recordings.typed_readings import type_readings

FILE_FIELDS = ["id", "upload", "name", "size", "outcome", "message", "question"]


class OptionSerializer(serializers.Serializer[Any]):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class QuestionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Its name in an upload's `answers`.")
    text = serializers.CharField()
    options = OptionSerializer(
        many=True, help_text="Reply with one's `value`, or for `aircraft` with any aircraft's id."
    )
    proposal = serializers.DictField(allow_null=True, help_text="Reply with this, corrected.")
    preview = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()), help_text="The first rows."
    )
    shape = serializers.CharField(help_text="If not blank, the reply is saved for such files.")
    newest_component = serializers.IntegerField(
        required=False,
        help_text="A component with a higher id was added since, and is a reply too.",
    )


@extend_schema_field(QuestionSerializer)
class QuestionField(serializers.JSONField):
    """Given as it is stored."""


class FileSerializer(serializers.ModelSerializer[File]):
    question = QuestionField(allow_null=True)

    class Meta:
        model, fields = File, FILE_FIELDS


class UploadSummarySerializer(serializers.ModelSerializer[Upload]):
    state = serializers.ChoiceField(["queued", "running", "needs_input", "done"])
    simulated = serializers.BooleanField(source="holds_simulated")

    class Meta:
        model = Upload
        fields = ["id", "state", "aircraft", "component", "simulated"]
        fields += ["user", "created_at", "withdrawn_at"]


class UploadSerializer(UploadSummarySerializer):
    files = serializers.SerializerMethodField()

    class Meta(UploadSummarySerializer.Meta):
        fields = [*UploadSummarySerializer.Meta.fields, "files"]

    @extend_schema_field(FileSerializer(many=True))
    def get_files(self, upload: Upload) -> Any:
        # Plain rows, because clients poll this for cards of thousands of files.
        return list(uploads.visible_files().filter(upload=upload).values(*FILE_FIELDS))


class FilesSerializer(serializers.Serializer[None]):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        help_text="At most 100 in a request.",
        error_messages={"not_a_list": "Send the files as multipart/form-data."},
    )

    def validate_file(self, files: list[Any]) -> list[tuple[str, IO[bytes]]]:
        return [(file.name, file) for file in files]


class NewUploadSerializer(FilesSerializer, OwnerSerializer):
    template = serializers.CharField(
        required=False, allow_blank=True, help_text="For components that a table adds."
    )
    batch = serializers.CharField(
        required=False, allow_blank=True, help_text="The data set of a table's unit numbers."
    )
    answers = serializers.JSONField(
        required=False, help_text="Replies in advance, by their questions' `key`."
    )


class WithdrawalSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=500)


class UploadFilter(filters.FilterSet):
    outcome = filters.ChoiceFilter(
        label="Of any of its files", choices=File.Outcome.choices[1:], method="with_file"
    )

    class Meta:
        model, fields = Upload, ["aircraft", "component", "user"]

    def with_file(self, rows: QuerySet[Upload], name: str, outcome: str) -> QuerySet[Upload]:
        return rows.filter(pk__in=File.objects.filter(outcome=outcome).values("upload"))


@requires(Right.VIEW, write=Right.UPLOAD)
class Uploads(Records):
    """Files sent together. `done` includes the assessment. A waiting file's `outcome` is blank."""

    queryset = uploads.with_state(Upload.objects.all())
    filterset_class = UploadFilter

    def get_serializer_class(self) -> type[UploadSummarySerializer]:
        with_files = self.action in ("retrieve", "withdraw", "reassign")
        return UploadSerializer if with_files else UploadSummarySerializer

    @extend_schema(
        request={"multipart/form-data": NewUploadSerializer},
        responses={202: UploadSummarySerializer},
    )
    def create(self, request: Request) -> Response:
        """Answers once the files are safely stored."""
        about = self.valid(NewUploadSerializer)
        return self.answer(uploads.start_upload(self.user, about.pop("file"), **about), 202)

    @extend_schema(request=FilesSerializer, responses={202: UploadSummarySerializer})
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def files(self, request: Request, pk: int) -> Response:
        """Adds another batch of files."""
        upload = self.get_object()
        uploads.add_files(self.user, upload, self.valid(FilesSerializer)["file"])
        return self.answer(upload, 202)

    @requires(Right.WITHDRAW_UPLOADS)
    @extend_schema(request=WithdrawalSerializer)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: int) -> Response:
        """Nothing that came from it counts any more. Its originals are kept."""
        upload = self.get_object()
        withdrawal.withdraw(self.user, upload, **self.valid(WithdrawalSerializer))
        return self.answer(upload)

    @requires(Right.WITHDRAW_UPLOADS)
    @extend_schema(request=OwnerSerializer)
    @action(detail=True, methods=["post"])
    def reassign(self, request: Request, pk: int) -> Response:
        """Imports its files again, for another aircraft or component."""
        upload = self.get_object()
        withdrawal.reassign(self.user, upload, **self.valid(OwnerSerializer))
        return self.answer(upload)


class ReplyField(serializers.JSONField):
    def get_value(self, dictionary: Mapping[Any, Any]) -> Any:
        """In a form, a word needs no quotes."""
        given = dictionary.get("reply")
        is_word = isinstance(given, str) and not given.startswith(("{", '"'))
        return given if is_word else super().get_value(dictionary)


class ReplySerializer(serializers.Serializer[None]):
    reply = ReplyField(
        help_text="An option's value, an aircraft's id, or the proposal, corrected where needed."
    )


@requires(Right.VIEW, write=Right.UPLOAD)
class Files(Records):
    """The files of all uploads. One whose `outcome` is `needs_input` has a `question`."""

    queryset, serializer_class = uploads.visible_files(), FileSerializer
    filterset_fields = ["upload", "outcome"]

    @extend_schema(request=ReplySerializer, responses={202: FileSerializer})
    @action(detail=True, methods=["post"], url_path="answer", url_name="answer")
    def reply(self, request: Request, pk: int) -> Response:
        """The reply holds for every file of the upload that asks the same."""
        questions.answer(self.user, file := self.get_object(), **self.valid(ReplySerializer))
        return self.answer(file, 202)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="leave-out")
    def leave_out(self, request: Request, pk: int) -> Response:
        """In place of an answer: the file, and those that ask the same, end as `failed`."""
        questions.leave_out(self.user, self.get_object())
        return self.answer(self.get_object())

    @requires(Right.DOWNLOAD_ORIGINALS)
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def original(self, request: Request, pk: int) -> FileResponse:
        """The file, byte for byte."""
        return download_original(self.user, self.get_object())


class MappingSerializer(serializers.ModelSerializer[RememberedAnswer]):
    class Meta:
        model, fields = RememberedAnswer, ["id", "file", "shape", "key", "reply"]


@requires(Right.VIEW, write=Right.UPLOAD)
class Mappings(Records):
    """Replies that are saved for the next file with the same columns."""

    queryset, serializer_class = RememberedAnswer.objects.all(), MappingSerializer

    def destroy(self, request: Request, pk: int) -> Response:
        """The next such file asks again."""
        questions.forget_answer(self.user, self.get_object())
        return Response(status=204)


class ReadingsSerializer(serializers.Serializer[None]):
    values = serializers.DictField(help_text="By parameter name, each in its parameter's unit.")
    time = serializers.DateTimeField(required=False)
    cycle = serializers.IntegerField(required=False, min_value=0, max_value=10**9)
    hours = serializers.FloatField(required=False, min_value=0, max_value=1000)
    label = serializers.CharField(required=False, max_length=100)  # type: ignore[assignment]


@requires(Right.UPLOAD)
class Readings(Endpoint):
    """The readings of one flight or landing. They become an upload, which can be withdrawn."""

    queryset = Component.objects.filter(retired=False)

    @extend_schema(request=ReadingsSerializer, responses={202: UploadSummarySerializer})
    def create(self, request: Request, pk: int) -> Response:
        upload = type_readings(self.user, self.get_object(), **self.valid(ReadingsSerializer))
        return self.show(Uploads.queryset.get(pk=upload.pk), UploadSummarySerializer, 202)


urlpatterns = [
    *routes({"uploads": Uploads, "files": Files, "mappings": Mappings}),
    path("components/<int:pk>/readings/", Readings.as_view({"post": "create"}), name="readings"),
]
