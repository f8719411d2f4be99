"""The menu, in the order of a working day."""

from dataclasses import dataclass

from django.http import HttpRequest

from healthapp.accounts.models import User
from healthapp.pages.shared.links import allowed_url

MENU: dict[str, dict[str, str]] = {
    "": {
        "home": "Needs attention",
        "alert-list": "Alerts",
        "aircraft-list": "Fleet",
        "component-list": "Components",
    },
    "Data": {
        "upload-list": "Uploads",
        "recording-list": "Flights",
        "capture-list": "Vibration",
    },
    "Maintenance": {
        "due-list": "Due",
        "action-list": "Work done",
        "report-list": "Reports",
        "schedule-list": "Report schedules",
    },
    "Diagnosis": {
        "case-identify": "Identify a failure",
        "case-list": "Past failures",
        "search": "Search history",
        "model-list": "Models",
    },
    "Set-up": {
        "type-list": "Types and limits",
        "parameter-list": "Parameters",
        "template-list": "Templates",
    },
    "Administration": {
        "user-list": "Users",
        "audit-list": "Audit trail",
        "operations": "Operations",
    },
}


@dataclass(frozen=True)
class Entry:
    label: str
    url: str
    current: bool
    waiting: int


def menu(request: HttpRequest) -> dict[str, list[Entry]]:
    """The entries that this user may open. The one whose path begins the page's is current."""
    urls = {name: allowed_url(request, name) for names in MENU.values() for name in names}
    above = [url for url in urls.values() if len(url) > 1 and request.path.startswith(url)]
    current = max(above, key=len, default=request.path)
    waiting = {"user-list": User.objects.filter(role="").count()} if urls["user-list"] else {}
    groups = {
        heading: [
            Entry(label, urls[name], urls[name] == current, waiting.get(name, 0))
            for name, label in names.items()
            if urls[name]
        ]
        for heading, names in MENU.items()
    }
    return {heading: entries for heading, entries in groups.items() if entries}
