from datetime import datetime
from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.api.shared.views import Records, routes
from healthapp.reports import mailing, schedules, timetable
from healthapp.reports.models import Delivery, Schedule


class ScheduleSerializer(serializers.ModelSerializer[Schedule]):
    recipients = serializers.ListField(child=serializers.CharField(), help_text="Email addresses.")
    next_runs = serializers.SerializerMethodField()

    class Meta:
        model = Schedule
        fields = ["id", "kind", "aircraft", "cron", "timezone", "recipients", "paused", "next_runs"]

    def get_next_runs(self, schedule: Schedule) -> list[datetime]:
        return schedules.coming_runs(schedule)


class TimingSerializer(serializers.Serializer[Any]):
    cron = serializers.CharField(max_length=100)
    timezone = serializers.CharField(default="UTC")


class TimingPreviewSerializer(serializers.Serializer[Any]):
    words = serializers.CharField()
    next_runs = serializers.ListField(child=serializers.DateTimeField())


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    job: Any = serializers.IntegerField(
        source="report.job_id", allow_null=True, help_text="The job that makes its report."
    )

    class Meta:
        model = Delivery
        fields = [
            *("id", "schedule", "report", "job", "due_at", "outcome", "message"),
            *("sent_to", "tries", "next_try_at"),
        ]


@requires(Right.SCHEDULE)
class Schedules(Records):
    """Rules for making and mailing a report. `cron` has five fields, read in `timezone`."""

    queryset = Schedule.objects.all()
    serializer_class, filterset_fields = ScheduleSerializer, ["kind", "aircraft", "paused"]

    @extend_schema(responses={201: ScheduleSerializer})
    def create(self, request: Request) -> Response:
        return self.answer(schedules.add_schedule(self.user, **self.valid(ScheduleSerializer)), 201)

    def partial_update(self, request: Request, pk: int) -> Response:
        """A schedule has a history, so it is paused and never deleted."""
        schedule = self.get_object()
        schedules.change_schedule(
            self.user, schedule, **self.valid(ScheduleSerializer, partial=True)
        )
        return self.answer(schedule)

    @extend_schema(parameters=[TimingSerializer], responses=TimingPreviewSerializer)
    @action(detail=False)
    def preview(self, request: Request) -> Response:
        """When such a schedule would run. Nothing is saved."""
        asked = self.asked(TimingSerializer)
        timing = asked["cron"], asked["timezone"]
        timetable.check(*timing)
        coming = timetable.next_times(*timing, timezone.now(), 5)
        preview = {"words": timetable.in_words(*timing), "next_runs": coming}
        return self.show(preview, TimingPreviewSerializer)

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def send(self, request: Request, pk: int) -> Response:
        """Makes and sends its report now."""
        delivery = schedules.send_now(self.user, self.get_object())
        return self.show(delivery, DeliverySerializer, 202)


@requires(Right.SCHEDULE)
class Deliveries(Records):
    """Every run of every schedule, with its outcome."""

    queryset = Delivery.objects.select_related("report")
    serializer_class, filterset_fields = DeliverySerializer, ["schedule", "outcome"]

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(detail=True, methods=["post"])
    def send(self, request: Request, pk: int) -> Response:
        """Tries again, for the recipients who have not had it."""
        mailing.send_again(self.user, delivery := self.get_object())
        return self.answer(delivery, 202)


urlpatterns = routes({"schedules": Schedules, "deliveries": Deliveries})
