"""Handing mail to the server, and trying again when it refuses."""

from django.core.mail import EmailMessage
from django.utils import timezone

from healthapp import refused_mail
from healthapp.accounts.rights import Right, allows
from healthapp.jobs.queue import enqueue, queue_due_tries
from healthapp.jobs.running import Run
from healthapp.maintenance.models import AlertMail


def queue_due_mails() -> None:
    queue_due_tries(AlertMail.objects.all(), timezone.now(), _queue_mail)


def _queue_mail(mail_id: int) -> None:
    enqueue("send_alert_mail", key=f"alert-mail:{mail_id}", mail_id=mail_id)


def send(run: Run, mail_id: int) -> None:
    row = AlertMail.objects.filter(pk=mail_id, state=AlertMail.State.WAITING)
    mail = row.select_related("user").first()
    if mail is None:
        return
    if not (mail.user.email and allows(mail.user, Right.VIEW)):
        row.update(state=AlertMail.State.FAILED, error="The account has no access or no address.")
        return
    headers = {"Message-ID": mail.message_id, "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(mail.subject, mail.body, to=[mail.user.email], headers=headers).send()
    except OSError as error:
        with run.finish():
            try_later(f"The mail server did not take it: {refused_mail.cause(error)}.", mail_id)
    else:
        # Whether or not this attempt is still the current one: the mail has gone.
        row.update(state=AlertMail.State.SENT, tries=mail.tries + 1, next_try_at=None, error="")


def try_later(message: str, mail_id: int) -> None:
    for mail in AlertMail.objects.filter(pk=mail_id, state=AlertMail.State.WAITING):
        mail.tries, mail.error = mail.tries + 1, message[:500].replace("\0", "")
        mail.next_try_at = refused_mail.next_try(mail.tries)
        if mail.next_try_at is None:
            mail.state = AlertMail.State.FAILED
        mail.save()
