"""Cutting one page out of a long list, for pages and the API alike."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.db.models.query import ModelIterable


class _KeysFirst:
    """Finds a page's keys, from the nearer end of the list, and only then reads its rows.

    With a plain OFFSET, the database joins and annotates every row that it skips.
    """

    def __init__(self, rows: QuerySet[Any]) -> None:
        order = list(rows.query.order_by or rows.model._meta.ordering)
        if not {"id", "-id", "pk", "-pk"} & set(map(str, order)):
            order.append("pk")  # or rows that tie could show on two pages, or on none
        self.rows = rows.order_by(*order)

    @cached_property
    def total(self) -> int:
        return self.rows.count()

    def __len__(self) -> int:
        return self.total

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __getitem__(self, page: slice) -> list[Any]:
        start, stop, _ = page.indices(self.total)
        keys = self.rows.values_list("pk", flat=True)
        if start > self.total - stop and start:
            keys, start, stop = keys.reverse(), self.total - stop, self.total - start
        return list(self.rows.filter(pk__in=list(keys[start:stop])))


def pageable(rows: Any) -> Any:
    """What to give a paginator in place of `rows`."""
    whole_records = isinstance(rows, QuerySet) and rows._iterable_class is ModelIterable
    return _KeysFirst(rows) if whole_records and not rows.query.is_sliced else rows
