"""Search by words over cases and logbooks. The index is in the database, for every process."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Sum

from diagnostics.cases import words
from healthapp.cases.models import Case, FailureMode, Feature, IndexedWord, Logbook, LogEntry
from healthapp.jobs.queue import enqueue

SOURCES = {"cases": "Cases", "logbooks": "Logbooks"}
LONGEST_QUERY = 500
AT_ONCE = 500


@dataclass(frozen=True)
class Hit:
    score: float
    case: Case | None = None
    entry: LogEntry | None = None


class Hits(Sequence[Hit]):
    """Best first. A record is fetched only when its page is asked for."""

    def __init__(self, matches: words.Matches, source: str) -> None:
        self.corrections, self.unmatched = list(matches.corrected.items()), matches.unmatched
        self._found = [
            (record, score)
            for record, score in zip(matches.records, matches.scores, strict=True)
            if not source or (record < 0) == (source == "cases")
        ]

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, part: Any) -> Any:
        if not isinstance(part, slice):
            return self[part:][0]
        found = self._found[part]
        cases = Case.objects.select_related("mode").in_bulk([-n for n, _ in found if n < 0])
        entries = LogEntry.objects.select_related("logbook").in_bulk([n for n, _ in found if n > 0])
        return [Hit(round(score, 3), cases.get(-n), entries.get(n)) for n, score in found]


def search(text: str, source: str = "", every_word: bool = False) -> Hits:
    counts = dict(IndexedWord.objects.values_list("word").annotate(Sum("count")))
    logged = Logbook.objects.filter(withdrawn=False).aggregate(count=Sum("entry_count"))["count"]
    total = (logged or 0) + Case.objects.filter(retired=False).count()
    vocabulary = words.Vocabulary(counts)
    matches = words.search(text[:LONGEST_QUERY], vocabulary, _postings_of, total, every_word)
    return Hits(matches, source)


def index_logbook(logbook: Logbook, entries: Iterable[LogEntry]) -> None:
    records = ((each.pk, each.problem, each.action) for each in entries)
    IndexedWord.objects.bulk_create(_rows(records, logbook=logbook), AT_ONCE)


def index_cases(cases: Sequence[Case]) -> None:
    """Many are left to a job, since on SQLite a long transaction holds up every other writer."""
    if len(cases) > AT_ONCE:
        enqueue("index_cases", ids=[case.pk for case in cases])
        return
    features = {str(pk): name for pk, name in Feature.objects.values_list("pk", "name")}
    modes, rows = dict(FailureMode.objects.values_list("pk", "name")), []
    for case in (each for each in cases if not each.retired):
        seen = [features[pk] for pk, value in case.features.items() if value is True]
        problem = f"{modes.get(case.mode_id or 0, '')} {case.description}"
        rest = " ".join([case.cause, case.remedy, *seen])
        # The sign tells a case from a logbook entry.
        rows += _rows([(-case.pk, problem, rest)], case_id=case.pk)
    IndexedWord.objects.filter(case__in=cases).delete()
    IndexedWord.objects.bulk_create(rows, AT_ONCE)


def _rows(records: Iterable[tuple[int, str, str]], **owner: Any) -> list[IndexedWord]:
    return [
        IndexedWord(word=word, count=len(postings), postings=postings.tobytes(), **owner)
        for word, postings in words.index(records).items()
    ]


def _postings_of(wanted: set[str]) -> dict[str, words.Postings]:
    parts = defaultdict(list)
    for word, part in IndexedWord.objects.filter(word__in=wanted).values_list("word", "postings"):
        parts[word].append(part)
    return {word: np.frombuffer(b"".join(each), words.POSTING) for word, each in parts.items()}
