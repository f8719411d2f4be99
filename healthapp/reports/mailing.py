"""Sending a schedule's report, and trying again when the mail server refuses it."""

import smtplib
from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string

from healthapp import refused_mail, wording
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.jobs.queue import enqueue, queue_due_tries
from healthapp.jobs.running import Run
from healthapp.reports import issuing
from healthapp.reports.models import Delivery

NO_SERVER = "No mail server is set up, so it was not sent. The report is kept here."


def queue_mail(delivery_id: int) -> None:
    enqueue("mail_report", key=f"delivery:{delivery_id}", delivery_id=delivery_id)


def retry_due(now: datetime) -> None:
    queue_due_tries(Delivery.objects.all(), now, queue_mail)


@transaction.atomic
def send_again(user: User | None, delivery: Delivery) -> None:
    """To those who are the schedule's recipients now, and have not had it."""
    unsent = Delivery.objects.filter(
        pk=delivery.pk, outcome__in=[Delivery.Outcome.FAILED, Delivery.Outcome.NOT_SENT]
    )
    if not delivery.report.issued_at:
        raise ValidationError("This run made no report. Use “Send now” to make one.")
    if not unsent.update(outcome=Delivery.Outcome.PENDING, message="", next_try_at=None):
        raise ValidationError("This report has been sent, or is being sent.")
    audit.record(user, "sent again", delivery.report)
    queue_mail(delivery.pk)


def send(run: Run, delivery: Delivery) -> None:
    """A mail for each recipient, so that one refusal neither hides nor holds up the others."""
    row = Delivery.objects.filter(pk=delivery.pk)
    if not settings.EMAIL_ENABLED:
        with run.finish():
            row.update(outcome=Delivery.Outcome.NOT_SENT, message=NO_SERVER)
        return
    pdf = issuing.read(delivery.report, "pdf")
    problems = []
    for address in [each for each in delivery.schedule.recipients if each not in delivery.sent_to]:
        try:
            _mail(delivery, address, pdf).send()
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
            problems.append(f"The mail to {address} was refused: {refused_mail.cause(error)}.")
        except OSError as error:
            problems.append(f"The mail server could not be used: {refused_mail.cause(error)}.")
            break
        else:
            delivery.sent_to.append(address)
            with run.commit():
                row.update(sent_to=delivery.sent_to)
    with run.finish():
        row.update(
            outcome=Delivery.Outcome.FAILED if problems else Delivery.Outcome.SENT,
            message=" ".join(problems),
            tries=delivery.tries + 1,
            next_try_at=refused_mail.next_try(delivery.tries + 1) if problems else None,
        )


def _mail(delivery: Delivery, address: str, pdf: bytes) -> EmailMessage:
    report = delivery.report
    subject = f"{'[Simulated] ' * report.simulated}{report}, {wording.day(report.issued_at)}"
    link = f"{settings.SITE_URL}/reports/{report.pk}/"
    text = render_to_string("reports/mail.txt", {"report": report, "link": link})
    mail = EmailMessage(wording.one_line(subject), text, to=[address])
    mail.attach(issuing.file_name(report, "pdf"), pdf, "application/pdf")
    return mail
