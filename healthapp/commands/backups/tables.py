"""Tables as lines of JSON that do not depend on the database."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import IO, Any

from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

from healthapp.commands.applied_migrations import Migration

Table = type[models.Model]
VALUES_PER_INSERT = 20_000


def tables_after(loader: MigrationLoader, migrations: list[Migration]) -> list[Table]:
    """The tables as these migrations left them, which need not be as today's models have them."""
    if not migrations:
        return []
    every = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.can_migrate(connection)]


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads see the database as of one moment, and writers carry on meanwhile."""
    if connection.vendor == "sqlite":
        # `atomic` would take the write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield


def dump(table: Table, target: IO[bytes]) -> int:
    """Writes the names of the columns, then a line for each row. Returns the number of rows."""
    names = [field.attname for field in table._meta.local_concrete_fields]
    target.write(_line(names))
    count = 0
    for row in table._base_manager.order_by("pk").values_list(*names).iterator():
        target.write(_line(row))
        count += 1
    return count


def load(table: Table, source: IO[bytes]) -> None:
    """Inserts rows as they were: `save` and `bulk_create` would set automatic dates anew."""
    fields: list[Any] = [table._meta.get_field(name) for name in json.loads(next(source))]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(field.column) for field in fields)
    placeholders = f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        while lines := list(islice(source, VALUES_PER_INSERT // len(fields))):
            rows = ", ".join([placeholders] * len(lines))
            cursor.execute(
                f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES {rows}",
                [
                    field.get_db_prep_save(field.to_python(value), cursor.db)
                    for line in lines
                    for field, value in zip(fields, json.loads(line), strict=True)
                ],
            )


def _line(values: Any) -> bytes:
    return json.dumps(values, default=_as_text).encode() + b"\n"


def _as_text(value: object) -> str:
    # Django's own encoder rounds times to milliseconds.
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    return str(value)
