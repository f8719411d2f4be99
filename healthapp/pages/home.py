"""What needs attention today, and what waits for this user's role."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.urls import path, reverse

from healthapp.accounts.access import requires
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.cases.cases import STATES as CASE_STATES
from healthapp.cases.models import Case
from healthapp.fleet.models import Aircraft, Status
from healthapp.health.gathering import open_alerts
from healthapp.jobs.models import Job
from healthapp.learning.models import Model, Version
from healthapp.maintenance.actions import worked_on
from healthapp.maintenance.due.store import stored_items
from healthapp.pages.components import AttentionTable, component_rows, with_alerts
from healthapp.pages.shared.views import Page, paged
from healthapp.pages.things_to_try import things_to_try
from healthapp.pages.uploads.views import UploadTable, upload_rows
from healthapp.recordings.models import File

NEEDING_ATTENTION = (Status.INSPECT, Status.SERVICE, Status.WATCH)


def _waiting_for(user: User) -> Iterator[tuple[int, str, str]]:
    """How many, of what, and where to deal with them."""
    alerts, uploads = reverse("alert-list"), reverse("upload-list")
    pending = open_alerts().filter(component__retired=False)
    yield pending.filter(assigned_to=user).count(), "Alerts assigned to you", f"{alerts}?show=mine"
    unseen = pending.filter(acknowledged_at=None)
    yield unseen.count(), "Alerts to acknowledge", f"{alerts}?show=new"
    if allows(user, Right.CLOSE_ALERTS):
        worked = pending.filter(worked_on()).count()
        yield worked, "Alerts to close after work", f"{alerts}?show=worked"
    overdue = stored_items().filter(state="overdue").count()
    yield overdue, "Overdue items", f"{reverse('due-list')}?state=overdue"
    asking = File.objects.filter(outcome=File.Outcome.NEEDS_INPUT).count()
    yield asking, "Files with a question", f"{uploads}?outcome=needs_input"
    if allows(user, Right.MANAGE_FLEET):
        unconfirmed = Aircraft.objects.filter(retired=False, limits_unconfirmed=True)
        if first := unconfirmed.first():
            url = reverse("aircraft-confirm", args=[first.pk])
            yield unconfirmed.count(), "Aircraft with limits to confirm", url
    if allows(user, Right.APPROVE):
        unused = Model.objects.filter(approved=None, retired=False)
        trained = unused.filter(versions__state=Version.State.READY).distinct()
        yield trained.count(), "Models to approve", reverse("model-list")
        cases = Case.objects.filter(**CASE_STATES["waiting"]).exclude(mode=None)
        yield cases.count(), "Cases to confirm", reverse("case-confirm-many")
    if allows(user, Right.MANAGE_USERS):
        registered = User.objects.filter(is_active=True, role="").count()
        yield registered, "Registrations to approve", reverse("user-list")
    if allows(user, Right.ADMINISTER):
        failed = Job.objects.filter(state=Job.State.FAILED).count()
        yield failed, "Failed jobs", reverse("operations")


@requires(Right.VIEW)
class Home(Page):
    title, template_name = "Needs attention", "health/home.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        fleet = Aircraft.objects.filter(retired=False).order_by()
        counts = dict(fleet.values_list("status").annotate(Count("pk")))
        in_use = component_rows().filter(retired=False).exclude(aircraft__retired=True)
        attention = AttentionTable(with_alerts(in_use.filter(status__in=NEEDING_ATTENTION)))
        if not allows(self.user, Right.MANAGE_FLEET):
            own = upload_rows().filter(user=self.user)[:5]
            context["uploads"] = UploadTable(list(own), orderable=False, exclude=["user"])
        if settings.DEMO:
            context["to_try"] = things_to_try(self.request)
        return super().get_context_data(
            statuses=[(status, counts.get(status, 0)) for status in Status.values],
            has_aircraft=bool(counts),
            has_data=in_use.exclude(data_date=None).exists(),
            unknown=in_use.filter(status=Status.UNKNOWN, monitored=True).count(),
            attention=paged(self.request, attention, 15),
            waiting=[each for each in _waiting_for(self.user) if each[0]],
            **context,
        )


urlpatterns = [path("", Home.as_view(), name="home")]
