"""Why the mail server refused a mail, and when to try it again."""

import smtplib
from datetime import datetime, timedelta

from django.utils import timezone

MOST_TRIES = 30  # about a day
LONGEST_PAUSE_MINUTES = 60


def next_try(tries: int) -> datetime | None:
    """After this many tries. None means that it is given up."""
    if tries >= MOST_TRIES:
        return None
    return timezone.now() + timedelta(minutes=min(2 ** (tries - 1), LONGEST_PAUSE_MINUTES))


def cause(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        reply = error.smtp_error
        text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        return f"{error.smtp_code} {text}"[:300].replace("\0", "").rstrip(".")
    return str(getattr(error, "strerror", None) or error).rstrip(".")
