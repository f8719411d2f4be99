"""Template tags and filters. They are built in: no template needs to load them."""

import json
from typing import Any

from django import forms, template
from django.core.serializers.json import DjangoJSONEncoder
from django.template import RequestContext
from django.utils.html import format_html

from diagnostics import catalogue, units
from diagnostics.flight.wording import times
from healthapp.accounts.rights import Right, allows
from healthapp.pages.shared import charts, display, links, navigation

register = template.Library()

register.filter(display.status_badge)
register.filter(display.zone_badge)
register.filter(display.tag)
register.filter(display.day)
register.filter(display.when)
register.filter(display.duration)
register.filter(times)
register.filter(display.position)
register.filter("parameter_label", catalogue.label)
register.filter("link", links.link_to)


def _preferred(context: RequestContext) -> dict[str, str]:
    return getattr(context["request"].user, "preferred_units", {})


@register.filter
def may(user: Any, right: str) -> bool:
    return allows(user, Right[right])


@register.simple_tag(takes_context=True)
def quantity(context: RequestContext, value: float | None, unit: str) -> str:
    if not isinstance(value, int | float):
        return display.NOTHING
    return units.format_quantity(value, unit, _preferred(context))


@register.simple_tag(takes_context=True)
def message(context: RequestContext, text: str) -> str:
    """A stored message, with its marked quantities in the reader's units."""
    return units.render(text, _preferred(context))


@register.simple_tag(takes_context=True)
def button(
    context: RequestContext, label: str, name: str, *arguments: Any, style: str = "", **query: Any
) -> str:
    """A link to a page, for those who may use it. Keywords become the query string."""
    url = links.allowed_url(context["request"], name, *arguments)
    if not url:
        return ""
    return format_html(
        '<a class="btn btn-{}" href="{}">{}</a>',
        style or "default",
        links.with_query(url, query),
        label,
    )


@register.simple_tag(takes_context=True)
def post_button(
    context: RequestContext, label: str, name: str, *arguments: Any, style: str = ""
) -> str:
    """A button that acts at once, for those who may."""
    url = links.allowed_url(context["request"], name, *arguments, method="POST")
    if not url:
        return ""
    return format_html(
        '<form class="d-inline" method="post" action="{}">'
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<button class="btn btn-{}">{}</button></form>',
        url,
        context["csrf_token"],
        style or "default",
        label,
    )


@register.simple_tag(takes_context=True)
def menu(context: RequestContext) -> dict[str, list[navigation.Entry]]:
    return navigation.menu(context["request"])


@register.inclusion_tag("shared/field.html")
def field(bound: forms.BoundField) -> dict[str, Any]:
    widget = bound.field.widget
    if isinstance(widget, forms.DateTimeInput):
        widget.input_type, widget.format = "datetime-local", "%Y-%m-%dT%H:%M"
    elif isinstance(widget, forms.DateInput):
        widget.input_type, widget.format = "date", "%Y-%m-%d"
    elif isinstance(bound.field, forms.ModelChoiceField) and bound.field.empty_label == "-" * 9:
        bound.field.empty_label = "Choose…" if bound.field.required else "Not given"
    return {"field": bound, "is_tick": isinstance(widget, forms.CheckboxInput)}


@register.simple_tag
def chart(figure: charts.Figure, label: str, id: str = "") -> str:
    """`label` says what the chart shows, for those who cannot see it."""
    return format_html(
        '<div class="chart" role="figure" aria-label="{}" style="min-height: {}px"'
        ' data-figure="{}"{}></div>',
        label,
        figure["layout"].get("height", 320),
        json.dumps(charts.plain(figure), cls=DjangoJSONEncoder, separators=(",", ":")),
        format_html(' id="{}"', id) if id else "",
    )
