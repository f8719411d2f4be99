from django.urls import path

from healthapp.pages.reports import reports, schedules

urlpatterns = [
    path("reports/", reports.ReportList.as_view(), name="report-list"),
    path("reports/new/", reports.NewReport.as_view(), name="report-create"),
    path("reports/<int:pk>/", reports.ReportDetail.as_view(), name="report-detail"),
    path("reports/<int:pk>/pdf/", reports.file, {"part": "pdf"}, name="report-pdf"),
    path("reports/<int:pk>/workbook/", reports.file, {"part": "workbook"}, name="report-workbook"),
    path("schedules/", schedules.ScheduleList.as_view(), name="schedule-list"),
    path("schedules/new/", schedules.EditSchedule.as_view(), name="schedule-create"),
    path("schedules/preview/", schedules.preview, name="schedule-preview"),
    path("schedules/<int:pk>/", schedules.ScheduleDetail.as_view(), name="schedule-detail"),
    path("schedules/<int:pk>/edit/", schedules.EditSchedule.as_view(), name="schedule-edit"),
    path("schedules/<int:pk>/send/", schedules.SendNow.as_view(), name="schedule-send"),
    path("schedules/runs/<int:pk>/send/", schedules.SendAgain.as_view(), name="delivery-send"),
]
