from healthapp.reports import issuing, schedules
from healthapp.reports.models import Report
from tests.walk.world import Visit


def visits(world):
    schedule = schedules.add_schedule(world.manager, "mis", "0 7 * * 1", ["chief@example.org"])
    delivery = schedules.send_now(world.manager, schedule)
    report = delivery.report
    Report.objects.filter(pk=report.pk).update(
        **issuing.store_files(report, issuing.compose(report))
    )
    of_report = ["report-detail", "report-pdf", "report-workbook"]
    of_report += [f"api:reports-{name}" for name in ("detail", "pdf", "workbook", "content")]
    of_schedule = ["schedule-detail", "schedule-edit", "schedule-send"]
    of_schedule += ["api:schedules-detail", "api:schedules-send"]
    of_delivery = ["delivery-send", "api:deliveries-detail", "api:deliveries-send"]
    lists = ["schedule-list", "schedule-create", "schedule-preview"]
    lists += ["api:schedules-list", "api:deliveries-list"]
    return {
        **{name: Visit("analyst") for name in ("report-list", "report-create", "api:reports-list")},
        **{name: Visit("analyst", pk=report.pk) for name in of_report},
        **{name: Visit("manager") for name in lists},
        **{name: Visit("manager", pk=schedule.pk) for name in of_schedule},
        **{name: Visit("manager", pk=delivery.pk) for name in of_delivery},
        "api:schedules-preview": Visit("manager", query="cron=0+6+*+*+1"),
    }
