"""Background work. Each job is a database row, whose id Celery carries to a worker."""
