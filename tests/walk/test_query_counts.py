"""Every page and list of the rights walk makes as many queries with more data as with less."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from healthapp.cases.models import Case
from healthapp.fleet.models import Aircraft, Component
from healthapp.recordings.models import Upload
from healthapp.reports.models import Report
from tests.scale.copies import copy_into_the_past, copy_rows
from tests.walk.world import TOPICS, visits_of


def query_counts(persona, urls):
    counts = {}
    for url in urls:
        client = persona.api if url.startswith("/api/") else persona.pages
        with CaptureQueriesContext(connection) as queries:
            client.get(url).getvalue()
        counts[url] = len(queries)
    return counts


def grow(days):
    copy_into_the_past(Upload.objects.all(), 1, days)
    tables = (Aircraft, Component, Upload, Report, Case)
    copy_rows(([table.objects.all() for table in tables], 1))


@pytest.mark.parametrize("topic", TOPICS)
def test_query_counts_do_not_grow_with_the_data(topic, world, admin):
    visits = visits_of(topic, world).items()
    urls = [f"{reverse(name, kwargs=visit.arguments)}?{visit.query}" for name, visit in visits]
    grow(80)  # so that a section that was empty has something in it both times
    before = query_counts(admin, urls)
    grow(160)
    after = query_counts(admin, urls)
    assert not {url: (before[url], after[url]) for url in urls if after[url] > before[url]}
