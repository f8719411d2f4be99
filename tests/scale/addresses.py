"""Every page and list that can be read, found from the URL configuration."""

from urllib.parse import urlencode

import django_filters
from django.apps import apps
from django.urls import URLResolver, get_resolver, reverse
from django_filters.rest_framework import DjangoFilterBackend

from healthapp.recordings.captures.queries import captures

# These are files, whose time goes with their size.
DOWNLOADS = ("export", "original", "pdf", "workbook", "samples", "api-schema")
MOST_CHOICES = 5


def routes(patterns=None, namespace=""):
    """Each route's full name, with the route."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from routes(pattern.url_patterns, inner)
        elif pattern.callback.__module__ != "healthapp.api.shared.reference" or pattern.name:
            yield f"{namespace}{pattern.name or pattern.pattern}", pattern


def addresses():
    """By route: a few records of a detail page, and a list under each filter and sort order."""
    found = {}
    for name, route in routes():
        view, arguments = route.callback, set(route.pattern.converters)
        if name.endswith(DOWNLOADS) or "get" not in getattr(view, "actions", ["get"]):
            continue
        if "search" in name:
            found[name] = [f"{reverse(name)}?q={words}" for words in ("oil", "part+found+broken")]
        elif not arguments:
            found[name] = [f"{reverse(name)}?{urlencode(query)}" for query in _queries(view)]
        elif arguments == {"pk"}:
            is_form = _option(view, "submit")  # much the same for every record
            pks = _records(name, view)[: 1 if is_form else None]
            found[name] = [reverse(name, args=[pk]) for pk in pks]
    return found


def _option(view, name):
    given = getattr(view, "initkwargs", None) or getattr(view, "view_initkwargs", {})
    view_class = getattr(view, "cls", None) or getattr(view, "view_class", None)
    value = given.get(name, getattr(view_class, name, None))
    return None if isinstance(value, property) else value


def _records(name, view):
    """The oldest, which the others were copied from, and one of each kind where they have kinds."""
    if name.removeprefix("api:").startswith("capture"):
        return captures().values_list("recording", flat=True)[:1]
    rows = _option(view, "queryset")
    if rows is None:
        word = name.removeprefix("api:").split("-")[0]
        named = [each for each in apps.get_models() if each._meta.model_name in (word, word[:-1])]
        rows = named[0].objects.all() if named else None
    if rows is None:
        return []
    fields = {field.name for field in rows.model._meta.fields}
    kind = next((each for each in ("kind", "source", "component_type") if each in fields), "pk")
    oldest = {}
    for pk, value in rows.order_by("pk").values_list("pk", kind)[:6_000]:
        oldest.setdefault(value, pk)
    return list(oldest.values())[: 2 if kind == "pk" else None]


def _queries(view):
    yield {}
    table, rows = _option(view, "table_class"), _option(view, "queryset")
    if table or getattr(view, "actions", {}).get("get") == "list":
        yield {"page": "last"}
    if table:
        yield from ({"sort": f"-{column.name}"} for column in table([]).columns.iterorderable())
    filters = _option(view, "filterset_class")
    if not filters and _option(view, "filterset_fields"):
        filters = DjangoFilterBackend().get_filterset_class(view.cls, rows)
    for name, each in filters.base_filters.items() if filters else ():
        yield from ({name: value} for value in _values(each, name))


def _values(each, name):
    if isinstance(each, django_filters.ModelChoiceFilter) and not callable(each.queryset):
        return each.queryset.order_by("pk").values_list("pk", flat=True)[:1]
    if isinstance(each, django_filters.ChoiceFilter) and "choices" in each.extra:
        choices = each.extra["choices"]
        listed = choices() if callable(choices) else choices
        return [value for value, _ in listed if value != ""][:MOST_CHOICES]
    if isinstance(each, django_filters.BooleanFilter):
        return ["true", "false"]
    if isinstance(each, django_filters.NumberFilter | django_filters.ModelChoiceFilter):
        return [1]
    if isinstance(each, django_filters.DateFilter | django_filters.DateTimeFilter):
        return ["2025-01-01"]
    return ["oil"]
