"""Background work: the job table is the durable queue, and Celery delivers."""
