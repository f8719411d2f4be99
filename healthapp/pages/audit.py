"""The audit trail."""

from contextlib import suppress
from datetime import datetime
from typing import Any

import django_tables2 as tables
from django.urls import path
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator, capfirst

from healthapp.accounts.access import requires
from healthapp.accounts.filters import AuditFilter
from healthapp.accounts.models import AuditEntry
from healthapp.accounts.rights import Right
from healthapp.pages.shared.display import NOTHING, when
from healthapp.pages.shared.links import detail_url
from healthapp.pages.shared.tables import NOWRAP, WhenColumn
from healthapp.pages.shared.views import ListPage


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        detail = [f"{key} {_in_words(each)}" for key, each in detail.items()]
    if isinstance(detail, list):
        detail = ", ".join(map(_in_words, detail))
    if isinstance(detail, bool):
        return "yes" if detail else "no"
    with suppress(TypeError, ValueError, OverflowError):
        if (moment := datetime.fromisoformat(detail)).tzinfo:
            return when(moment)
    return NOTHING if detail in ("", None) else Truncator(str(detail)).chars(300)


class AuditTable(tables.Table):
    time = WhenColumn()
    user = tables.Column("Who", attrs=NOWRAP)
    verb = tables.Column("What", attrs={"th": {"style": "width: 35%"}})
    details = tables.Column(empty_values=(), attrs={"td": {"class": "prose"}})

    class Meta:
        orderable = False

    def render_verb(self, record: AuditEntry) -> str:
        name = format_html("<b>{}</b>", record.target_name)
        if url := detail_url(record.target_type, record.target_id):
            name = format_html('<a href="{}">{}</a>', url, record.target_name)
        kind = (
            "" if record.target_name.lower().startswith(record.target_type) else record.target_type
        )
        return format_html("{} {} {}", capfirst(record.verb), kind, name)

    def render_details(self, value: dict[str, Any]) -> str:
        # A change records every field as [before, after].
        is_change = all(isinstance(each, list) and len(each) == 2 for each in value.values())
        texts = {
            name.replace("_", " "): " → ".join(map(_in_words, each))
            if is_change
            else _in_words(each)
            for name, each in value.items()
            if each not in ("", None, [], {})
        }
        return format_html_join("; ", '<span class="muted">{}</span> {}', texts.items())


@requires(Right.READ_AUDIT)
class AuditList(ListPage):
    title, intro = "Audit trail", "Every change that a person has made, the newest first."
    queryset = AuditEntry.objects.select_related("user")
    table_class, filterset_class = AuditTable, AuditFilter


urlpatterns = [path("audit/", AuditList.as_view(), name="audit-list")]
