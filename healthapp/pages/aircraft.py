"""The fleet, worst first, and one aircraft."""

from typing import Any

import django_filters
from django.contrib import messages
from django.db.models import Count, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST

from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.fleet.bounds import in_force
from healthapp.fleet.models import Aircraft, Component, Status, worst_first
from healthapp.health.again import assess_again
from healthapp.pages.alerts import AlertTable, alert_rows
from healthapp.pages.components import ComponentTable, StatusTable, component_rows
from healthapp.pages.flights.views import RecordingTable, recording_rows
from healthapp.pages.shared.links import url_of
from healthapp.pages.shared.tables import NOWRAP, LinkColumn
from healthapp.pages.shared.views import ListPage, Page, paged, user_of
from healthapp.recordings.models import Recording


class AircraftTable(StatusTable):
    registration = LinkColumn("Aircraft", attrs=NOWRAP)

    class Meta:
        sequence = ("status", "registration", "...")


class AircraftFilter(django_filters.FilterSet):
    registration = django_filters.CharFilter(label="Registration", lookup_expr="icontains")
    status = django_filters.ChoiceFilter(label="Status", choices=Status.choices)
    retired = django_filters.ChoiceFilter(
        label="Show", empty_label="In service", choices=[("True", "Retired")]
    )


@requires(Right.VIEW)
class AircraftList(ListPage):
    title, intro = "Fleet", "Each aircraft has the status of its worst component. Worst first."
    table_class, filterset_class = AircraftTable, AircraftFilter
    buttons = [("Add an aircraft", "aircraft-create")]
    empty = "There are no aircraft yet. A manager adds one from a template, in one step."

    def get_queryset(self) -> QuerySet[Aircraft]:
        fleet = Aircraft.objects.filter(retired=bool(self.request.GET.get("retired")))
        return fleet.order_by(worst_first(), "registration")


@requires(Right.VIEW)
class AircraftDetail(Page):
    title, template_name, queryset = "{object}", "health/aircraft.html", Aircraft.objects.all()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        aircraft, request = self.object, self.request
        alerts = alert_rows().filter(component__aircraft=aircraft, closed_at=None)
        components = component_rows().filter(aircraft=aircraft)
        recordings = recording_rows().filter(aircraft=aircraft)
        flights = aircraft.recordings.filter(counted=True, kind=Recording.Kind.FLIGHT)
        here = {"exclude": ["aircraft"], "orderable": False}
        # The stored flag waits for a job, and this is the page that follows a confirmation.
        own = in_force().filter(allocation__component_type__components__aircraft=aircraft)
        aircraft.limits_unconfirmed &= own.filter(confirmed_at=None).exists()
        return super().get_context_data(
            use=flights.aggregate(
                flights=Count("pk"), hours=Sum("airborne_hours"), landings=Sum("landings")
            ),
            alerts=paged(request, AlertTable(alerts, prefix="a-", **here), 10),
            components=paged(request, ComponentTable(components, prefix="c-", **here), 25),
            recordings=paged(request, RecordingTable(recordings, prefix="r-", **here), 15),
            **context,
        )


@requires(Right.ASSESS)
@require_POST
def assess(request: HttpRequest, pk: int, model: type[Aircraft | Component]) -> HttpResponse:
    target: Any = get_object_or_404(model, pk=pk)
    assess_again(user_of(request), target)
    messages.success(request, f"{target} is being assessed again, under the bounds in force now.")
    return redirect(url_of(target))


urlpatterns = [
    path("aircraft/", AircraftList.as_view(), name="aircraft-list"),
    path("aircraft/<int:pk>/", AircraftDetail.as_view(), name="aircraft-detail"),
    path("aircraft/<int:pk>/assess/", assess, {"model": Aircraft}, name="aircraft-assess"),
    path("components/<int:pk>/assess/", assess, {"model": Component}, name="component-assess"),
]
