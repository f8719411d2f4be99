"""An alert as a case, and the past problems that looked like it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.text import capfirst

from diagnostics import units
from diagnostics.readers.columns import squeeze
from healthapp.accounts.models import User
from healthapp.cases import catalogue, near_cases, search
from healthapp.cases.cases import enter_case
from healthapp.cases.models import Case, Feature, Value
from healthapp.health.findings import live, parameters_in
from healthapp.health.gathering import worst_zone_first
from healthapp.health.models import Alert, Finding, Kind
from healthapp.recordings.values import parameters_behind

_MOST_VALUES = 20
_SHOWN = 4
_STATISTICS = ("", "cruise", "max", "min")


@dataclass(frozen=True)
class PastProblems:
    own: list[Case]  # made from this alert
    cases: list[near_cases.NearCase]
    words: str  # what the logbooks were searched for
    entries: list[search.Hit]


def features_of(alert: Alert) -> list[tuple[Feature, Value]]:
    """Unsaved features: the alert's finding, then the others and the values of that flight.

    Cylinders lose their numbers, so that a fault on one recalls the same fault on another.
    """
    worst = _worst(alert)
    if worst is None:
        return []
    beside = live().filter(observation=worst.observation_id).exclude(pk=worst.pk)
    names = dict.fromkeys(_finding_name(each)[:100] for each in (worst, *beside[:_MOST_VALUES]))
    ticks = [(Feature(name=name, group=Feature.Group.FINDING), True) for name in names]
    return [*ticks, *_values(worst)]


def description_of(alert: Alert) -> str:
    return units.render(alert.message)


@transaction.atomic
def enter_case_from(
    user: User | None, alert: Alert, features: Mapping[str, Any] = {}, **fields: Any
) -> Case:
    """`features` add to those of the alert."""
    listed, observed = catalogue.entries(Feature), {}
    for draft, value in features_of(alert):
        if (key := squeeze(draft.name)) not in listed:
            about = {name: getattr(draft, name) for name in ("name", "group", "form", "unit")}
            listed[key] = catalogue.add_entry(user, Feature, categories=draft.categories, **about)
        feature = listed[key]
        if _fits(feature, draft):
            known = map(catalogue.value_key, feature.categories)
            if feature.categories and catalogue.value_key(str(value)) not in known:
                catalogue.change_entry(user, feature, categories=[*feature.categories, value])
            observed[feature.name] = value
    fields = {"description": description_of(alert), **fields, "component": alert.component}
    return enter_case(user, {**observed, **features}, alert_id=alert.pk, **fields)


def past_problems(alert: Alert) -> PastProblems:
    own = list(Case.objects.filter(alert_id=alert.pk, retired=False).select_related("mode"))
    drafts = [(squeeze(draft.name), draft, value) for draft, value in features_of(alert)]
    listed = Feature.objects.in_bulk([key for key, _, _ in drafts], field_name="key")
    given = {
        str(listed[key].pk): value
        for key, draft, value in drafts
        if key in listed and _fits(listed[key], draft)
    }
    cases = []
    if drafts and (sign := listed.get(drafts[0][0])):
        kind, but = alert.component.component_type, [case.pk for case in own]
        cases = near_cases.cases_sharing(given, str(sign.pk), kind, _SHOWN, but)
    worst = _worst(alert)
    words = _search_words(worst) if worst else ""
    hits = search.search(words, "logbooks", every_word=True)
    return PastProblems(own, cases, words, hits[:_SHOWN])


def _fits(feature: Feature, draft: Feature) -> bool:
    return not feature.retired and (feature.form, feature.unit) == (draft.form, draft.unit)


def _worst(alert: Alert) -> Finding | None:
    findings = alert.findings.select_related("observation").order_by(worst_zone_first(), "-order")
    return findings.filter(superseded_at=None).first() or findings.first()


def _subject(finding: Finding) -> str:
    described = parameters_behind(parameters_in(finding.condition))
    return ", ".join(dict.fromkeys(each.label for each in described.values()))


def _number(column: str, family: str) -> str:
    """Which cylinder or bus, if the column is one of several."""
    return column.partition(".")[0].removeprefix(family)


def _direction(finding: Finding) -> str:
    if finding.kind not in (Kind.DEVIATION, Kind.TREND) or not finding.value:
        return ""
    return "high" if finding.value > 0 else "low"


def _finding_name(finding: Finding) -> str:
    if direction := _direction(finding):
        return f"{_subject(finding)} unusually {direction}"
    if finding.kind == Kind.SENSOR:
        return f"Suspect sensor: {_subject(finding)}"
    return f"{finding.get_kind_display()} finding: {finding.rule.replace('_', ' ')}"


def _search_words(finding: Finding) -> str:
    if finding.kind in (Kind.LIMIT, Kind.MODEL):
        return finding.rule.replace("_", " ")
    if finding.kind == Kind.SENSOR:
        return f"{_subject(finding)} probe"
    return f"{_subject(finding)} {_direction(finding)}".strip()


def _values(finding: Finding) -> list[tuple[Feature, Value]]:
    """Those that the finding is about come first. Of several cylinders, its own or the highest."""
    about, values = parameters_in(finding.condition), finding.observation.values
    described = parameters_behind([*values, *about])
    numbers = {_number(name, described[name].name) for name in about} - {""}
    families = {described[name].name for name in about}
    found: dict[str, tuple[Feature, Any]] = {}

    def turn(name: str) -> tuple[bool, int, str]:
        return described[name].name not in families, _STATISTICS.index(name.partition(".")[2]), name

    usable = [n for n in values if values[n] is not None and n.partition(".")[2] in _STATISTICS]
    for name in sorted(usable, key=turn):
        parameter, value = described[name], values[name]
        number = _number(name, parameter.name)
        if number and numbers and number not in numbers:
            continue
        title = capfirst(f"{parameter.label}, {name.partition('.')[2] or 'recorded'}")[:100]
        feature = Feature(name=title, group=Feature.Group.VALUE)
        if isinstance(value, str):
            feature.form, feature.categories = Feature.Form.CATEGORY, [value]
        else:
            feature.form, feature.unit = Feature.Form.NUMBER, parameter.unit
        found[title] = feature, max(value, found[title][1]) if title in found else value
    return list(found.values())[:_MOST_VALUES]
