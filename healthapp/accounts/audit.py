"""The trail of every change that a person makes."""

import json
from typing import Any

from django.db.models import Model, QuerySet
from django.utils.text import Truncator

from healthapp.accounts.models import AuditEntry, User


def record(user: User | None, verb: str, target: Model, /, **details: Any) -> AuditEntry:
    """Notes that `user` (None for a command) did `verb`, such as "retired", to `target`.

    Call it inside the change's own transaction. Details that JSON lacks are kept as text.
    """
    return AuditEntry.objects.create(
        user=user,
        verb=verb,
        target_type=str(target._meta.verbose_name),
        target_id=str(target.pk),
        target_name=Truncator(str(target)).chars(200),
        details=json.loads(json.dumps(details, default=str), parse_constant=str),
    )


def entries_about(target: Model) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.select_related("user").filter(
        target_type=str(target._meta.verbose_name), target_id=str(target.pk)
    )
