"""What people may do to jobs. The jobs app comes before accounts, and knows no rights."""

from django.core.exceptions import PermissionDenied
from django.db import transaction

from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.jobs import queue
from healthapp.jobs.models import Job


def may_cancel(user: User, job: Job) -> bool:
    """One's own job; as a manager, anyone's; as an admin, also the system's own."""
    right = Right.MANAGE_FLEET if job.user_id else Right.ADMINISTER
    return job.user_id == user.pk or allows(user, right)


@transaction.atomic
def cancel_job(user: User, job: Job) -> None:
    if not may_cancel(user, job):
        raise PermissionDenied("Your role may not cancel this job.")
    queue.cancel(job)
    audit.record(user, "cancelled", job)


@transaction.atomic
def retry_job(user: User, job: Job) -> None:
    queue.retry(job)
    audit.record(user, "retried", job)


@transaction.atomic
def retry_failed_jobs(user: User) -> int:
    failed = list(Job.objects.select_for_update().filter(state=Job.State.FAILED).order_by("pk"))
    for job in failed:
        retry_job(user, job)
    return len(failed)
