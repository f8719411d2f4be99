"""Components, worst first, and one component with its history."""

from typing import Any

import django_filters
import django_tables2 as tables
from django.db.models import Count, F, Prefetch, Q, QuerySet, Sum
from django.template.loader import render_to_string
from django.urls import path

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.bounds import bounds_of
from healthapp.fleet.models import Aircraft, Component, ComponentType, Status, worst_first
from healthapp.health.tally import latest_observations, tally
from healthapp.pages.alerts import AlertTable, alert_rows
from healthapp.pages.findings import FindingTable, finding_rows
from healthapp.pages.shared.tables import NOWRAP, DayColumn, LinkColumn, StatusColumn
from healthapp.pages.shared.views import ListPage, Page, paged
from healthapp.pages.values import ObservationTable
from healthapp.recordings.captures.bearings import bearings
from healthapp.recordings.models import Observation


def component_rows() -> QuerySet[Component]:
    components = Component.objects.select_related("aircraft", "component_type")
    return components.order_by(
        worst_first(), F("aircraft__registration").asc(nulls_last=True), "component_type_id", "id"
    )


class StatusTable(tables.Table):
    """A status always comes with its reason and the date of its data."""

    status = StatusColumn(orderable=False)
    status_reason = tables.TemplateColumn(
        template_name="health/reason.html", verbose_name="Why", orderable=False
    )
    data_date = DayColumn("Latest data")


class ComponentTable(StatusTable):
    aircraft = LinkColumn(attrs=NOWRAP)
    name = tables.TemplateColumn(
        template_name="health/component_name.html", verbose_name="Component"
    )

    class Meta:
        sequence = ("status", "aircraft", "name", "...")
        empty_text = "No components are installed."


def with_alerts(rows: QuerySet[Component]) -> QuerySet[Component]:
    """As an `AttentionTable` needs them."""
    alerts = alert_rows().filter(closed_at=None)
    return rows.prefetch_related(Prefetch("alerts", alerts, "open_alerts"))


class AttentionTable(ComponentTable):
    """Each reason leads to its alert."""

    status_reason = tables.Column("Why")

    class Meta(ComponentTable.Meta):
        orderable = False

    def render_status_reason(self, value: str, record: Any) -> str:
        alerts = sorted(record.open_alerts, key=lambda alert: not value.startswith(alert.message))
        context = {"record": record, "alerts": alerts, "request": self.request}
        return render_to_string("health/attention.html", context)


class ComponentFilter(django_filters.FilterSet):
    words = django_filters.CharFilter(label="Name, serial or batch", method="named")
    status = django_filters.ChoiceFilter(label="Status", choices=Status.choices)
    aircraft = django_filters.ModelChoiceFilter(label="Aircraft", queryset=Aircraft.objects.all())
    component_type = django_filters.ModelChoiceFilter(
        label="Type", queryset=ComponentType.objects.all()
    )
    monitored = django_filters.ChoiceFilter(
        label="Monitored", choices=[("True", "Yes"), ("False", "No")]
    )
    retired = django_filters.ChoiceFilter(
        label="Show", empty_label="In service", choices=[("True", "Retired")]
    )

    def named(self, rows: QuerySet[Component], name: str, words: str) -> QuerySet[Component]:
        return rows.filter(
            Q(name__icontains=words) | Q(serial_number__icontains=words) | Q(batch__icontains=words)
        )


@requires(Right.VIEW)
class ComponentList(ListPage):
    title, intro = "Components", "Every part, installed or not. Worst first."
    table_class, filterset_class = ComponentTable, ComponentFilter
    buttons = [("Add a component", "component-create")]
    empty = "There are no components yet. Adding an aircraft from a template adds its own."

    def get_queryset(self) -> QuerySet[Component]:
        return component_rows().filter(retired=bool(self.request.GET.get("retired")))


@requires(Right.VIEW)
class ComponentDetail(Page):
    title, template_name, queryset = "{object}", "health/component.html", component_rows()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        component, request = self.object, self.request
        counted = component.observations.filter(counted=True)
        latest = latest_observations(component)
        alerts = alert_rows().filter(component=component)
        here = {"exclude": ["aircraft", "component"], "orderable": False}
        open_alerts = alerts.filter(closed_at=None)
        closed = alerts.exclude(closed_at=None).order_by("-closed_at")
        findings = FindingTable(finding_rows().filter(component=component), prefix="f-", **here)
        if any(each.source == Observation.Source.TABLE for each in latest):
            rows = counted.filter(source=Observation.Source.TABLE).reverse()
            table = ObservationTable.of(rows, self.user.preferred_units, prefix="o-", **here)
            context["rows"] = paged(request, table, 10)
        captured = Q(source=Observation.Source.CAPTURE)
        return super().get_context_data(
            component=component,
            is_bearing=bearings().filter(pk=component.pk).exists(),
            use=counted.aggregate(
                observations=Count("pk", filter=Q(ground_run=False) & ~captured),
                captures=Count("pk", filter=captured),
                hours=Sum("hours"),
                cycles=Sum("cycles"),
            ),
            alerts=paged(request, AlertTable(open_alerts, prefix="a-", **here), 10),
            closed_alerts=paged(request, AlertTable(closed, prefix="x-", **here), 5),
            findings=paged(request, findings, 5),
            tallied=sum(not each.ground_run for each in latest),
            ground_runs=sum(each.ground_run for each in latest),
            tallies=tally(latest, bounds_of(component)),
            installations=component.installations.select_related("aircraft", "parent").reverse(),
            carried=component.carried.filter(removed_at=None).select_related("component"),
            **context,
        )


urlpatterns = [
    path("components/", ComponentList.as_view(), name="component-list"),
    path("components/<int:pk>/", ComponentDetail.as_view(), name="component-detail"),
]
