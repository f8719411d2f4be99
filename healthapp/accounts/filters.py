"""Searching the audit trail, on its page and through the API."""

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters

from healthapp.accounts.models import AuditEntry, User


class AuditFilter(filters.FilterSet):
    q = filters.CharFilter(label="Words", method="with_words", max_length=200)
    user = filters.ModelChoiceFilter(label="Who", queryset=User.objects.exclude(role=""))
    since = filters.DateFilter("time", "date__gte", label="From")
    until = filters.DateFilter("time", "date__lte", label="To")

    class Meta:
        model = AuditEntry
        fields: list[str] = []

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
