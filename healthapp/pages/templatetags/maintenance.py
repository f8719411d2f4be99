"""Work done and due, on the pages of components and alerts."""

from typing import Any

from django import template
from django.db.models import Q

from healthapp.fleet.models import Component
from healthapp.health.models import Alert
from healthapp.maintenance.due.planning import plan
from healthapp.maintenance.fixes import fix_of
from healthapp.maintenance.meters.states import total_since_new
from healthapp.pages.maintenance.actions import ActionTable, action_rows
from healthapp.pages.maintenance.due import DueTable
from healthapp.pages.shared.views import paged

register = template.Library()

MOST_ON_AN_ALERT = 10


@register.inclusion_tag("maintenance/component_work.html", takes_context=True)
def component_work(context: template.RequestContext, component: Component) -> dict[str, Any]:
    request = context["request"]
    done = action_rows().filter(Q(component=component) | Q(replacement=component), voided_at=None)
    due = DueTable(
        [] if component.retired else plan([component]),
        prefix="d-",
        exclude=["aircraft", "component"],
        empty_text="It has no intervals, and no alarm calls for work.",
    )
    work = ActionTable(done, prefix="w-", exclude=["component"], orderable=False)
    return {
        "request": request,
        "component": component,
        "total": total_since_new(component),
        "due": paged(request, due, 20),
        "work": paged(request, work, 10),
    }


@register.inclusion_tag("maintenance/alert_work.html")
def alert_work(alert: Alert) -> dict[str, Any]:
    done = action_rows().filter(alerts=alert, voided_at=None)[:MOST_ON_AN_ALERT]
    return {"work": [(action, fix_of(action)) for action in done]}
