from django.db.models import QuerySet
from django.urls import path
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts import job_control
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.fields import MessageField
from healthapp.api.shared.views import Endpoint, Records, routes
from healthapp.jobs.models import Job, Worker
from healthapp.jobs.overview import overview


class JobSerializer(serializers.ModelSerializer[Job]):
    message = MessageField(allow_blank=True)

    class Meta:
        model = Job
        fields = ["id", "name", "state", "progress", "message", "user", "lost_tries"]
        fields += ["created_at", "started_at", "finished_at"]


class WorkerSerializer(serializers.ModelSerializer[Worker]):
    class Meta:
        model = Worker
        fields = ["name", "slots", "started_at", "seen_at"]


class OperationsSerializer(serializers.Serializer[object]):
    problems = serializers.ListField(child=serializers.CharField())
    workers = WorkerSerializer(many=True)
    last_tick = serializers.DateTimeField(allow_null=True)
    queued = serializers.IntegerField()
    running = serializers.IntegerField()
    failed = serializers.IntegerField()
    queued_since = serializers.DateTimeField(allow_null=True)
    database = serializers.CharField()
    database_bytes = serializers.IntegerField()
    broker = serializers.CharField()
    file_storage = serializers.CharField()
    disk_bytes = serializers.IntegerField()
    free_bytes = serializers.IntegerField()


class JobFilter(filters.FilterSet):
    active = filters.BooleanFilter(label="Queued or running", method="is_active")

    class Meta:
        model, fields = Job, ["state", "name"]

    def is_active(self, jobs: QuerySet[Job], name: str, active: bool) -> QuerySet[Job]:
        return (jobs.filter if active else jobs.exclude)(state__in=Job.ACTIVE)


@requires(Right.VIEW)
class Jobs(Records):
    """Background work. `progress` runs from 0 to 1."""

    queryset = Job.objects.order_by("-id")
    serializer_class = JobSerializer
    filterset_class = JobFilter

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        """Cancels a job that you started. A manager may cancel anyone's, an admin any."""
        job_control.cancel_job(self.user, job := self.get_object())
        return self.answer(job)

    @requires(Right.ADMINISTER)
    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Queues a failed or cancelled job again."""
        job_control.retry_job(self.user, job := self.get_object())
        return self.answer(job)

    @requires(Right.ADMINISTER)
    @extend_schema(
        request=None,
        responses=inline_serializer("RetriedJobs", {"retried": serializers.IntegerField()}),
    )
    @action(detail=False, methods=["post"], url_path="retry-failed")
    def retry_failed(self, request: Request) -> Response:
        """Queues every failed job again."""
        return Response({"retried": job_control.retry_failed_jobs(self.user)})


@requires(Right.ADMINISTER)
class Operations(Endpoint):
    """Workers, the queue and disk use. `problems` is empty when all is well."""

    serializer_class = OperationsSerializer

    def retrieve(self, request: Request) -> Response:
        return Response(self.get_serializer(overview()).data)


urlpatterns = [
    *routes({"jobs": Jobs}),
    path("operations/", Operations.as_view({"get": "retrieve"}), name="operations"),
]
