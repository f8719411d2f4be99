from healthapp.jobs.queue import enqueue
from tests.walk.world import Visit


def visits(world):
    own = enqueue("example", user=world.analyst).pk
    return {
        "operations": Visit("admin"),
        "job-detail": Visit("analyst", pk=own),
        "job-progress": Visit("analyst", pk=own),
        "job-cancel": Visit("analyst", pk=own),
        "job-retry": Visit("admin", pk=own),
        "job-retry-failed": Visit("admin"),
        "api:operations": Visit("admin"),
        "api:jobs-list": Visit("analyst"),
        "api:jobs-detail": Visit("analyst", pk=own),
        "api:jobs-cancel": Visit("analyst", pk=own),
        "api:jobs-retry": Visit("admin", pk=own),
        "api:jobs-retry-failed": Visit("admin"),
    }
