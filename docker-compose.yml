# Put AEROVITALS_DATABASE_PASSWORD, and any other setting, in a file named .env beside this one.
# See docs/operations.md.
name: aerovitals

x-application: &application
  build:
    context: .
    args:
      EXTRAS: ${AEROVITALS_S3_BUCKET:+[s3]}
  env_file:
    - path: .env
      required: false
  environment:
    AEROVITALS_DATA_DIR: /data
    AEROVITALS_DATABASE_URL: postgres://aerovitals@postgres/aerovitals
    AEROVITALS_BROKER_URL: redis://redis/0
    PGPASSWORD: &password ${AEROVITALS_DATABASE_PASSWORD:?put a long random one in .env}
  volumes:
    - data:/data
  depends_on:
    upgrade:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped

services:
  # Migrates the database, prints the link for the first admin, and ends.
  upgrade:
    <<: *application
    command: aerovitals upgrade
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      disable: true
    restart: "no"

  web:
    <<: *application
    command: >-
      gunicorn healthapp.wsgi --bind 0.0.0.0:8000
      --worker-class gthread --workers ${AEROVITALS_WEB_PROCESSES:-2} --threads 8
    ports:
      - ${AEROVITALS_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *application
    command: celery --app healthapp.celery worker
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, aerovitals, alive, worker]

  scheduler:
    <<: *application
    command: celery --app healthapp.celery beat --scheduler celery.beat.Scheduler
    healthcheck:
      test: [CMD, aerovitals, alive, scheduler]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: aerovitals
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, aerovitals]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  # Keeps nothing on disk: the job table is the durable queue.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  database:
