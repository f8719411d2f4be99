from django.contrib.sessions.models import Session
from django.utils import timezone

from healthapp.jobs.registry import periodic_functions


def test_the_tick_purges_expired_sessions_only(analyst, manager):
    expired, current = (each.pages.session.session_key for each in (analyst, manager))
    Session.objects.filter(pk=expired).update(expire_date=timezone.now())
    for duty in periodic_functions():
        duty()
    assert list(Session.objects.values_list("pk", flat=True)) == [current]
