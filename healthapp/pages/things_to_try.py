"""The demo's tour: a link from its home page to an example of each thing that the product does."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest

from healthapp.cases.models import Case
from healthapp.fleet.models import Aircraft, Component, Status, Zone
from healthapp.health.models import Alert, Finding, Kind
from healthapp.learning.kind import kinds
from healthapp.learning.labelling import labelling_models
from healthapp.learning.models import Version
from healthapp.learning.verdicts import standing
from healthapp.maintenance.models import Action
from healthapp.pages.findings import finding_rows, finding_url
from healthapp.pages.shared.links import allowed_url, with_query
from healthapp.recordings.models import File, Observation, Upload
from healthapp.reports import models as reports

Link = tuple[str, str]  # its words, and its address


def things_to_try(request: HttpRequest) -> dict[str, list[Link]]:
    """By topic. An address is blank where the user may not open it, or its example is gone."""
    tour = _Tour(request)
    topics = {
        "Findings": tour.findings(),
        "Data and limits": tour.data(),
        "Models": tour.models(),
        "Failures and work": tour.work(),
        "Reports and more": tour.office(),
    }
    return {topic: list(links) for topic, links in topics.items()}


class _Tour:
    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.found = finding_rows().filter(component__retired=False).order_by("-order")
        self.logged = self.found.filter(observation__source=Observation.Source.LOG)

    def page(self, name: str, rows: QuerySet[Any] | None = None, field: str = "pk") -> str:
        """With `rows`, the page of the first of them."""
        if rows is None:
            return allowed_url(self.request, name)
        pk = rows.values_list(field, flat=True).first()
        return allowed_url(self.request, name, pk) if pk else ""

    def findings(self) -> Iterator[Link]:
        red_lines, drifts = self.logged.filter(zone=Zone.AUTO), self.logged.filter(kind=Kind.TREND)
        yield "A red line on its flight's chart", _chart(red_lines)
        yield "An alert, and what fixed it before", self.page("alert-detail", red_lines, "alert")
        yield "A slow drift", self.page("component-trend", drifts, "component")
        yield "Odd behaviour within the limits", _chart(self.logged.filter(kind=Kind.DEVIATION))
        yield "A failing probe", _chart(self.logged.filter(kind=Kind.SENSOR))
        captures = self.found.filter(observation__source=Observation.Source.CAPTURE)
        yield "A damaged bearing", self.page("capture-detail", captures, "recording")
        unknown = Aircraft.objects.filter(status=Status.UNKNOWN)
        yield "An aircraft with stale data", self.page("aircraft-detail", unknown)
        yield "Alerts by mail", self.page("alert-mail")

    def data(self) -> Iterator[Link]:
        asking = File.objects.filter(outcome=File.Outcome.NEEDS_INPUT)
        yield "Map a table's unknown columns", self.page("file-answer", asking)
        untidy = Upload.objects.filter(files__outcome=File.Outcome.DUPLICATE)
        yield "An untidy memory card", self.page("upload-detail", untidy)
        gear = Component.objects.filter(position="landing_gear").order_by("-pk")
        yield "Type one landing's readings", self.page("component-readings", gear)
        moved = Component.objects.annotate(places=Count("installations")).filter(places__gt=1)
        yield "A part that changed aircraft", self.page("component-detail", moved)
        limited = self.logged.filter(zone=Zone.AUTO).exclude(bound=None)
        yield (
            "The limits of an engine",
            self.page("type-detail", limited, "component__component_type"),
        )
        yield "Try a new limit on past flights", self.page("bound-edit", limited, "bound")
        yield "Add an aircraft", self.page("aircraft-create")
        yield "Templates", self.page("template-list")

    def models(self) -> Iterator[Link]:
        ready = Version.objects.filter(state=Version.State.READY)
        for kind in kinds().values():
            yield kind.title, self.page("version-detail", ready.filter(model__kind=kind.name))
        worst = standing().filter(latest=True, component__retired=False).order_by("-urgency")
        lives, weighed = (worst.filter(model__kind=name) for name in ("life", "er_rule"))
        yield "Engines, least life left first", self.page("model-detail", lives, "model")
        yield "Two models, one verdict", self.page("verdict-detail", weighed)
        yield "Label what teaches most", self.page("model-label", labelling_models())
        yield "Train a model of your own", self.page("model-create")
        yield "Approve a model", self.page("version-approve", ready.filter(model__approved=None))

    def work(self) -> Iterator[Link]:
        yield "Identify a failure from its marks", self.page("case-identify")
        from_alerts = Case.objects.exclude(alert_id=None)
        yield "A case kept from an alert", self.page("case-detail", from_alerts)
        search = with_query(self.page("search"), {"q": "low oil presure"})
        yield "Search the logbook, typos and all", search
        closed = Alert.objects.filter(outcome=Alert.Outcome.FAULT_CONFIRMED)
        yield "An alert closed by a repair", self.page("alert-detail", closed)
        replaced = Action.objects.filter(kind=Action.Kind.REPLACEMENT)
        yield "A replacement", self.page("action-detail", replaced)
        yield "Record work", self.page("action-choose")
        yield "What is due", self.page("due-list")
        yield "Import past maintenance", self.page("history-import")

    def office(self) -> Iterator[Link]:
        for kind in reports.Kind:
            made = reports.Report.objects.filter(kind=kind)
            yield str(kind.label), self.page("report-detail", made)
        yield "Report schedules", self.page("schedule-list")
        yield "The REST API", self.page("api-docs")
        yield "The audit trail", self.page("audit-list")
        yield "Approve a registration", self.page("user-list")
        yield "Jobs and workers", self.page("operations")


def _chart(findings: QuerySet[Finding]) -> str:
    return finding_url(finding) if (finding := findings.first()) else ""
