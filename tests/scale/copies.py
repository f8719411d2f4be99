"""Grows a store quickly, by copying its real rows in SQL."""

from collections import defaultdict
from functools import partial

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models import Max, Q

from healthapp.accounts.models import AuditEntry
from healthapp.fleet.models import Component
from healthapp.health.models import Alert
from healthapp.jobs.models import Job
from healthapp.learning.models import Verdict, Version
from healthapp.maintenance.models import Action, DueItem
from healthapp.recordings.models import RememberedAnswer

# Text that tells one record from another, so that a copy needs its own.
IDENTITIES = {"registration", "serial_number", "recorder", "digest", "sha256", "import_key"}
NEVER_COPIED = {Version.jobs.through, RememberedAnswer}


def copy_rows(*orders):
    """An order is querysets and a number of copies. Rows that refer to theirs are copied too."""
    # All are chosen first, while the tables are still small.
    for chosen, copies in [(_with_dependants(roots), copies) for roots, copies in orders]:
        _copy(chosen, copies, _distinct)


def copy_into_the_past(uploads, copies, days=80):
    """Gives the same components a longer history: each copy is `days` older than the last."""
    closed = Alert.objects.filter(findings__recording__file__upload__in=uploads)
    roots = [uploads, closed, Action.objects.all(), Job.objects.all(), AuditEntry.objects.all()]
    _copy(_with_dependants(roots, leaving={DueItem}), copies, partial(_earlier, days))


def _with_dependants(roots, leaving=frozenset()):
    tables = set(apps.get_models(include_auto_created=True)) - NEVER_COPIED - leaving
    chosen, size, links = defaultdict(set), 0, []
    for rows in roots:
        chosen[rows.model] |= set(rows.values_list("pk", flat=True))
    for table in tables:
        rows, fields = table._base_manager.all(), table._meta.local_concrete_fields
        if chosen[Component] and "component" in [field.name for field in fields]:
            # A file may hold rows of other components too, which must not get them twice.
            rows = rows.filter(Q(component__in=chosen[Component]) | Q(component=None))
        links += [
            (table, field.related_model, list(rows.values_list("pk", field.attname)))
            for field in fields
            if field.is_relation
        ]
    while size != (size := sum(map(len, chosen.values()))):
        for table, parent, pairs in links:
            chosen[table] |= {pk for pk, target in pairs if target in chosen[parent]}
    return {table: ids for table, ids in chosen.items() if ids}


@transaction.atomic
def _copy(chosen, copies, changed):
    """Each copy takes the next run of free ids, with its rows as far apart as their originals."""
    strides = {table: max(ids) - min(ids) + 1 for table, ids in chosen.items()}
    starts = {
        table: table._base_manager.aggregate(top=Max("pk"))["top"] - max(ids)
        for table, ids in chosen.items()
    }
    ids = {table: ",".join(map(str, pks)) for table, pks in chosen.items()}
    quote = connection.ops.quote_name

    def value(field):
        column, target = quote(field.column), field.related_model or field.model
        if not (field.primary_key or field.is_relation):
            return changed(field, column)
        if target not in chosen:
            return column
        shift = f"{starts[target]} + n * {strides[target]}"
        return f"{column} + CASE WHEN {column} IN ({ids[target]}) THEN {shift} ELSE 0 END"

    numbers = ",".join(f"({n})" for n in range(1, copies + 1))
    with connection.cursor() as cursor:
        for table in chosen:
            fields, name = table._meta.local_concrete_fields, quote(table._meta.db_table)
            cursor.execute(
                f"WITH numbers (n) AS (VALUES {numbers}) "
                f"INSERT INTO {name} ({','.join(quote(field.column) for field in fields)}) "
                f"SELECT {','.join(map(value, fields))} FROM {name} CROSS JOIN numbers "
                f"WHERE {quote(table._meta.pk.column)} IN ({ids[table]})"
            )
        for statement in connection.ops.sequence_reset_sql(no_style(), list(chosen)):
            cursor.execute(statement)


def _distinct(field, column):
    if field.name not in IDENTITIES:
        return column
    taken = field.model.objects.count()
    numbered = f"substr((n + {taken}) || '-' || {column}, 1, {field.max_length})"
    return f"CASE WHEN {column} = '' THEN '' ELSE {numbered} END"


def _earlier(days, field, column):
    if field.name == "order":
        return f"{column} - n * {days * 86_400}"
    if field is Verdict._meta.get_field("latest"):
        return "false"
    if field is Alert._meta.get_field("outcome"):
        return f"'{Alert.Outcome.FAULT_CONFIRMED}'"
    if field is Alert._meta.get_field("closed_at"):
        column = "opened_at"
    if not isinstance(field, models.DateTimeField):
        return column
    if connection.vendor == "sqlite":
        return f"datetime({column}, (-n * {days}) || ' days')"
    return f"{column} - n * interval '{days} days'"
