from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.mail import send_mail
from django.template.loader import render_to_string

from healthapp.accounts.models import User
from healthapp.accounts.passwords import reset_path
from healthapp.jobs.registry import every_tick, runner
from healthapp.jobs.running import Refused, Run


@runner("mail_reset_links")
def mail_reset_links(run: Run, email: str) -> None:
    """The link is made here, so that it is never stored among a job's arguments."""
    for person in User.objects.approved().filter(email__iexact=email):
        link = settings.SITE_URL + reset_path(person)
        text = render_to_string("accounts/reset_mail.txt", {"person": person, "link": link})
        try:
            send_mail("Reset your AeroVitals password", text, None, [person.email])
        except OSError as error:
            raise Refused(f"The mail server did not take the reset link: {error}") from error


@every_tick
def purge_expired_sessions() -> None:
    SessionStore.clear_expired()
