"""Searching the audit trail, on its page and through the API."""

from datetime import UTC, date, datetime, time

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters

from healthapp.accounts.models import AuditEntry, User


class AuditFilter(filters.FilterSet):
    q = filters.CharFilter(label="Words", method="with_words", max_length=200)
    user = filters.ModelChoiceFilter(label="Who", queryset=User.objects.exclude(role=""))
    since = filters.DateFilter(label="From", method="from_day")
    until = filters.DateFilter(label="To", method="to_day")

    class Meta:
        model = AuditEntry
        fields: list[str] = []

    # A lookup by `time__date` would make SQLite call Python for every row.
    def from_day(self, entries: QuerySet[AuditEntry], name: str, day: date) -> QuerySet[AuditEntry]:
        return entries.filter(time__gte=datetime.combine(day, time.min, UTC))

    def to_day(self, entries: QuerySet[AuditEntry], name: str, day: date) -> QuerySet[AuditEntry]:
        return entries.filter(time__lte=datetime.combine(day, time.max, UTC))

    def with_words(
        self, entries: QuerySet[AuditEntry], name: str, words: str
    ) -> QuerySet[AuditEntry]:
        for word in words.split():
            entries = entries.filter(
                Q(verb__icontains=word)
                | Q(target_type__icontains=word)
                | Q(target_name__icontains=word)
            )
        return entries
