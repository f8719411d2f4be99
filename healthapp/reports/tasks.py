from functools import partial, update_wrapper

from django.core.exceptions import ValidationError
from django.utils import timezone

from healthapp.jobs.registry import every_tick, runner
from healthapp.jobs.running import Refused, Run
from healthapp.jobs.threads import attempt
from healthapp.reports import issuing, mailing, schedules
from healthapp.reports.models import Delivery, Report


def _not_made(message: str, report_id: int) -> None:
    Delivery.objects.filter(report=report_id).update(
        outcome=Delivery.Outcome.FAILED, message=f"The report could not be made. {message}"
    )


@runner("make_report", on_failure=_not_made)
def make_report(run: Run, report_id: int) -> None:
    report = Report.objects.get(pk=report_id)
    if report.issued_at:
        return
    try:
        run.progress(0.1, "Gathering the figures and drawing the charts")
        document = issuing.compose(report)
        run.progress(0.7, "Setting the pages")
        issued = issuing.store_files(report, document)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    with run.finish():
        Report.objects.filter(pk=report_id, issued_at=None).update(**issued)
        for delivery in Delivery.objects.filter(report=report_id):
            mailing.queue_mail(delivery.pk)


def _not_mailed(message: str, delivery_id: int) -> None:
    Delivery.objects.filter(pk=delivery_id).update(outcome=Delivery.Outcome.FAILED, message=message)


@runner("mail_report", on_failure=_not_mailed)
def mail_report(run: Run, delivery_id: int) -> None:
    mailing.send(run, Delivery.objects.select_related("report", "schedule").get(pk=delivery_id))


@every_tick
def run_schedules() -> None:
    now = timezone.now()
    for schedule in schedules.due_schedules(now):
        # A fault in one schedule must not hold up the others.
        attempt(update_wrapper(partial(schedules.start_run, schedule, now), schedules.start_run))
    mailing.retry_due(now)
