import pytest
from django.urls import reverse

from diagnostics.simulation.faults import Fault
from healthapp.health.models import Finding


@pytest.fixture
def dead_cylinder(fly):
    fly(0, [Fault("dead_cylinder", cylinder=2, onset=0.6)])
    return Finding.objects.get(zone="auto")


def zoom(client, finding, start, end):
    query = {"finding": finding.pk, "start": start, "end": end}
    return client.pages.get(reverse("recording-zoom", args=[finding.recording_id]), query).json()


def test_a_findings_chart_fits_what_is_in_view_and_keeps_its_bar(analyst, dead_cylinder):
    onset = dead_cylinder.offset
    whole = zoom(analyst, dead_cylinder, 0, dead_cylinder.recording.seconds)
    before = zoom(analyst, dead_cylinder, onset - 90, onset - 45)
    (whole_low, _), (low, high) = whole["scales"][0], before["scales"][0]
    assert whole_low < 200
    assert 1000 < low < before["marks"][0]["y"][0] < high
    assert before["scales"][-1] == whole["scales"][-1]


def test_a_view_beyond_the_flight_keeps_the_whole_flights_scales(analyst, dead_cylinder):
    seconds = dead_cylinder.recording.seconds
    beyond = zoom(analyst, dead_cylinder, seconds + 60, seconds + 120)
    assert beyond["scales"] == zoom(analyst, dead_cylinder, 0, seconds + 1)["scales"]
