import pytest
from django.core.paginator import Paginator
from django.db.models import F

from healthapp.jobs.models import Job
from healthapp.paging import pageable


@pytest.mark.parametrize("order", ["-id", "name", "-name", F("user").desc(nulls_last=True)])
def test_the_pages_hold_each_row_once_and_in_order(analyst, order):
    Job.objects.bulk_create(
        Job(name="abc"[number % 3], user=analyst.user if number % 4 else None)
        for number in range(23)
    )
    rows = Job.objects.order_by(order)
    shown = [job for page in Paginator(pageable(rows), 5) for job in page]
    assert shown == list(rows.order_by(order, "pk"))
