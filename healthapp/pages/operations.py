"""Jobs and their progress, and the admins' view of workers, queue and disk."""

from typing import Any

import django_filters
import django_tables2 as tables
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django_htmx.http import HttpResponseClientRefresh

from healthapp.accounts import job_control
from healthapp.accounts.access import requires
from healthapp.accounts.rights import Right
from healthapp.jobs.models import Job
from healthapp.jobs.overview import overview
from healthapp.pages.shared.tables import NUMBER, LinkColumn, MessageColumn, WhenColumn
from healthapp.pages.shared.views import ConfirmPage, ListPage, Page


class JobTable(tables.Table):
    id = tables.Column("Number", attrs=NUMBER)
    title = LinkColumn("Job", order_by="name")
    state = tables.TemplateColumn(template_name="jobs/state.html")
    message = MessageColumn(orderable=False)
    user = tables.Column("Started by")
    created_at = WhenColumn("Queued", order_by="id")


class JobFilter(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(label="State", choices=Job.State.choices)


@requires(Right.ADMINISTER)
class Operations(ListPage):
    title = "Operations"
    template_name = "jobs/operations.html"
    queryset = Job.objects.select_related("user").order_by("-id")
    table_class, filterset_class = JobTable, JobFilter
    empty = "No job has run yet. Imports, assessments, training and reports will appear here."

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(overview=overview(), **context)


@requires(Right.VIEW)
class JobDetail(Page):
    queryset = Job.objects.select_related("user")
    title, template_name = "{object.title}, job {object.pk}", "jobs/job.html"


@requires(Right.VIEW)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by jobs/progress.html. When the job ends, the page around it is loaded again."""
    job = get_object_or_404(Job, pk=pk)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": job})


@requires(Right.VIEW)
class CancelJob(ConfirmPage):
    queryset = Job.objects.all()
    title, submit, danger, done = "Cancel job {object.pk}?", "Cancel the job", True, "Cancelled."

    def save(self, form: Any) -> None:
        job_control.cancel_job(self.user, self.object)


@requires(Right.ADMINISTER)
class RetryJob(ConfirmPage):
    queryset = Job.objects.all()
    title, submit, done = "Try job {object.pk} again?", "Try again", "Queued again."

    def save(self, form: Any) -> None:
        job_control.retry_job(self.user, self.object)


@requires(Right.ADMINISTER)
class RetryFailedJobs(ConfirmPage):
    title, submit, done = "Try all failed jobs again?", "Try again", "Queued again."
    intro = "Do this once the cause is gone, such as a full disk or a mail server that was down."
    back = "operations"

    def save(self, form: Any) -> None:
        job_control.retry_failed_jobs(self.user)


urlpatterns = [
    path("operations/", Operations.as_view(), name="operations"),
    path("operations/retry/", RetryFailedJobs.as_view(), name="job-retry-failed"),
    path("jobs/<int:pk>/", JobDetail.as_view(), name="job-detail"),
    path("jobs/<int:pk>/progress/", progress, name="job-progress"),
    path("jobs/<int:pk>/cancel/", CancelJob.as_view(), name="job-cancel"),
    path("jobs/<int:pk>/retry/", RetryJob.as_view(), name="job-retry"),
]
