"""Importing a maintenance logbook: problems, and what was done about them."""

from collections import Counter
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction

from healthapp import spreadsheets, storage
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.cases import search, tables
from healthapp.cases.models import MOST_TEXT, IndexedWord, Logbook, LogEntry
from healthapp.fleet import saving

MOST_ENTRIES = 50_000
COLUMNS = {
    "reference": ("ident", "id", "reference", "ref", "number", "no", "work order", "wo", "entry"),
    "date": ("date", "reported", "date reported", "opened"),
    "aircraft": ("aircraft", "registration", "reg", "tail", "tail number"),
    "problem": (
        *("problem", "discrepancy", "squawk", "defect", "snag", "complaint", "fault"),
        *("problem description", "description"),
    ),
    "action": (
        *("action", "corrective action", "action taken", "rectification", "remedy"),
        *("work done", "work performed", "resolution"),
    ),
}


def import_logbook(
    user: User | None, name: str, content: bytes, simulated: bool = False
) -> Logbook:
    """Entries that an earlier file brought are left out, so a longer export can follow it."""
    rows = _read(name, content)
    known = LogEntry.objects.filter(logbook__withdrawn=False).values_list(*COLUMNS)
    with transaction.atomic():
        new = tables.not_among(rows, known.iterator(), key=lambda row: row)
        if not new:
            raise spreadsheets.refusal("Every entry of this file is here already.")
        logbook = Logbook.objects.create(
            name=name[-200:],
            original=storage.store(f"logbooks/{uuid4().hex}", content),
            entry_count=len(new),
            skipped=len(rows) - len(new),
            simulated=simulated,
            imported_by=user,
        )
        entries = [LogEntry(logbook=logbook, **dict(zip(COLUMNS, row, strict=True))) for row in new]
        times = Counter(map(_wording, entries))
        for entry in entries:
            entry.times = times.pop(_wording(entry), 0)
        LogEntry.objects.bulk_create(entries, 500)
        search.index_logbook(logbook, (entry for entry in entries if entry.times))
        audit.record(user, "imported", logbook, entries=len(new))
    return logbook


@transaction.atomic
def withdraw_logbook(user: User | None, logbook: Logbook) -> None:
    if not saving.change(user, logbook, "withdrew", withdrawn=True):
        raise ValidationError("This logbook is withdrawn already.")
    IndexedWord.objects.filter(logbook=logbook).delete()


def _wording(entry: LogEntry) -> tuple[str, ...]:
    return tuple(text.casefold().rstrip(". ") for text in (entry.problem, entry.action))


def _read(name: str, content: bytes) -> list[tuple[str, ...]]:
    records = spreadsheets.read(name, content, MOST_ENTRIES)
    places = {field: records.find(*names) for field, names in COLUMNS.items()}
    for field in ("problem", "action"):
        if places[field] is None:
            raise spreadsheets.refusal(
                f"No column holds the {field}. Name one of them: {', '.join(COLUMNS[field])}. "
                f"The file has: {', '.join(records.header)[:200]}."
            )
    rows = []
    for line, cells in zip(records.lines, records.rows, strict=True):
        row = tuple("" if at is None else " ".join(cells[at].split()) for at in places.values())
        if max(map(len, row)) > MOST_TEXT:
            raise spreadsheets.refusal(f"Line {line} has a cell of over {MOST_TEXT:,} characters.")
        if any(row[-2:]):
            rows.append(row)
    if not rows:
        raise spreadsheets.refusal("No row has a problem or an action.")
    return rows
