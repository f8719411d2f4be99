"""Short cuts from the demo's home page to what each topic does best."""

from collections.abc import Iterator

from django.http import HttpRequest

from healthapp.fleet.models import Zone
from healthapp.health.models import Kind
from healthapp.pages.findings import finding_rows, finding_url
from healthapp.pages.shared.links import allowed_url, with_query
from healthapp.recordings.models import Observation


def things_to_try(request: HttpRequest) -> Iterator[tuple[str, str]]:
    """Words and a link, which is blank where the user may not follow it."""
    found = finding_rows().filter(component__retired=False).order_by("-order")
    logged = found.filter(observation__source=Observation.Source.LOG)
    if red_line := logged.filter(zone=Zone.AUTO).first():
        yield "See a red line on its flight's chart", finding_url(red_line)
    if drift := logged.filter(kind=Kind.TREND).first():
        yield "Follow a slow drift", allowed_url(request, "component-trend", drift.component_id)
    if capture := found.filter(observation__source=Observation.Source.CAPTURE).first():
        yield "Look into a damaged bearing", finding_url(capture)
    if red_line and red_line.bound_id:
        yield (
            "Try a new limit on past flights",
            allowed_url(request, "bound-edit", red_line.bound_id),
        )
    yield "See each kind of model at work", allowed_url(request, "model-list")
    yield "Identify a failure from its marks", allowed_url(request, "case-identify")
    search = with_query(allowed_url(request, "search"), {"q": "low oil presure"})
    yield "Search the logbook, typos and all", search
    yield "Read the reports", allowed_url(request, "report-list")
