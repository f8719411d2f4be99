from typing import Any

from django.urls import path

from healthapp.api.maintenance import actions, due, mail
from healthapp.api.shared.views import routes

_OWN: dict[str, Any] = {"get": "retrieve", "put": "update", "delete": "destroy"}

urlpatterns = [
    *routes(
        {
            "actions": actions.Actions,
            "due": due.Due,
            "intervals": due.Intervals,
            "meter-readings": due.MeterReadings,
        }
    ),
    path(
        "components/<int:pk>/due/", due.ComponentDue.as_view({"get": "due"}), name="components-due"
    ),
    path(
        "aircraft/<int:pk>/meters/",
        due.AircraftMeters.as_view({"get": "meters"}),
        name="aircraft-meters",
    ),
    path("alert-subscription/", mail.OwnAlertMail.as_view(_OWN), name="alert-subscription"),
    path("alert-mails/", mail.OwnAlertMail.as_view({"get": "mails"}), name="alert-mails"),
]
