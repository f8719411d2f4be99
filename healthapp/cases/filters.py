"""The filters of the list of cases, for pages, exports and the API alike."""

import django_filters
from django.db.models import QuerySet

from healthapp.cases.cases import STATES
from healthapp.cases.models import Case, FailureMode
from healthapp.fleet.models import ComponentType


class CaseFilter(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(
        label="State", method="in_state", choices=[(name, name.capitalize()) for name in STATES]
    )
    mode = django_filters.ModelChoiceFilter(
        label="Failure mode", queryset=FailureMode.objects.all()
    )
    component_type = django_filters.ModelChoiceFilter(
        label="Component type", queryset=ComponentType.objects.all()
    )

    def in_state(self, cases: QuerySet[Case], name: str, state: str) -> QuerySet[Case]:
        return cases.filter(**STATES[state])

    def filter_queryset(self, queryset: QuerySet[Case]) -> QuerySet[Case]:
        """Retired cases are listed only when they are asked for."""
        cases: QuerySet[Case] = super().filter_queryset(queryset)
        return cases if self.form.cleaned_data.get("state") else cases.filter(retired=False)
