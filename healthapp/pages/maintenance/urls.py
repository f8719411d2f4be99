from django.urls import path

from healthapp.pages.maintenance import actions, due, history, mail, readings

urlpatterns = [
    path("work/", actions.ActionList.as_view(), name="action-list"),
    path("work/choose/", actions.ChooseComponent.as_view(), name="action-choose"),
    path("work/record/", actions.Record.as_view(), name="action-create"),
    path("work/import/", history.ImportHistory.as_view(), name="history-import"),
    path("work/import/example/", history.example, name="history-example"),
    path("work/<int:pk>/", actions.ActionDetail.as_view(), name="action-detail"),
    path("work/<int:pk>/correct/", actions.Correct.as_view(), name="action-correct"),
    path("work/<int:pk>/void/", actions.Void.as_view(), name="action-void"),
    path("due/", due.DueList.as_view(), name="due-list"),
    path("due/intervals/", due.IntervalList.as_view(), name="interval-list"),
    path("due/intervals/add/", due.AddInterval.as_view(), name="interval-create"),
    path("due/intervals/<int:pk>/edit/", due.EditInterval.as_view(), name="interval-edit"),
    path("due/intervals/<int:pk>/retire/", due.RetireInterval.as_view(), name="interval-retire"),
    path("due/meters/", readings.MeterList.as_view(), name="meter-list"),
    path("due/meters/read/", readings.AddReading.as_view(), name="meter-read"),
    path("due/meters/<int:pk>/void/", readings.VoidReading.as_view(), name="meter-void"),
    path("alerts/mail/", mail.AlertMailPage.as_view(), name="alert-mail"),
]
