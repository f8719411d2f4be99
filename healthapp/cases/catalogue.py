"""The features that a case can have, and the failure modes. A reading aid: it diagnoses nothing."""

import difflib
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction

from diagnostics import units
from diagnostics.readers.columns import squeeze
from healthapp.accounts.models import User
from healthapp.cases import search
from healthapp.cases.models import Case, FailureMode, Feature, Value
from healthapp.fleet import saving

Entry = TypeVar("Entry", Feature, FailureMode)

MOST_FEATURES = 900  # a form has a field for each, and a request may have 1,000
MOST_CATEGORIES = 50
LARGEST_NUMBER = 1e15
TICKS = {
    **dict.fromkeys(("present", "yes", "y", "true", "x", "1", "+1", "✓"), True),
    **dict.fromkeys(("absent", "no", "n", "false", "-1", "−1"), False),
}


def install_starter() -> None:
    """Once, on first use. Its entries are never deleted, so a retired one stays retired."""
    if Feature.objects.filter(model_written=True).exists():
        return
    starter = tomllib.loads(files(__package__).joinpath("starter.toml").read_text("utf-8"))

    def fields(name: str, recognition: str) -> dict[str, Any]:
        return {"name": name, "key": squeeze(name), "recognition": recognition}

    modes = [FailureMode(**fields(*each), model_written=True) for each in starter["modes"].items()]
    features = [
        Feature(**fields(*each), group=group, model_written=True)
        for group, entries in starter["features"].items()
        for each in entries.items()
    ]
    with transaction.atomic():
        FailureMode.objects.bulk_create(modes, ignore_conflicts=True)
        Feature.objects.bulk_create(features, ignore_conflicts=True)


def entries(kind: type[Entry]) -> dict[str, Entry]:
    """By key, retired ones too."""
    install_starter()
    return {entry.key: entry for entry in kind.objects.all()}


def features_by_id() -> dict[str, Feature]:
    """By the keys of `Case.features`."""
    return {str(feature.pk): feature for feature in entries(Feature).values()}


def not_listed(name: str, listed: Mapping[str, Entry], noun: str) -> str:
    close = difflib.get_close_matches(squeeze(name[:100]), listed, 1, 0.8)
    hint = f" Did you mean “{listed[close[0]]}”?" if close else ""
    return f"“{name[:100]}” is not a {noun} in the catalogue.{hint}"


def add_entry(user: User | None, kind: type[Entry], **fields: Any) -> Entry:
    install_starter()
    entry = kind(**fields)
    _tidy(entry)
    if kind is Feature and Feature.objects.filter(retired=False).count() >= MOST_FEATURES:
        raise ValidationError(f"The catalogue is at its limit of {MOST_FEATURES} features.")
    return saving.add(user, entry)


@transaction.atomic
def change_entry(user: User | None, entry: Entry, **fields: Any) -> Entry:
    """Changed words are no longer the ones that a manager confirmed."""
    entry.refresh_from_db()
    draft = type(entry).objects.get(pk=entry.pk)
    for name, value in fields.items():
        setattr(draft, name, value)
    _tidy(draft)
    if isinstance(entry, Feature):
        _check_cases_still_read(entry, draft)
    renamed = draft.name != entry.name
    if renamed or draft.recognition != entry.recognition:
        draft.confirmed = False
    names = [*fields, "key", "confirmed"]
    saving.change(user, entry, **{name: getattr(draft, name) for name in names})
    if renamed:
        search.index_cases(cases_using(entry))
    return entry


def confirm_entry(user: User | None, entry: Feature | FailureMode) -> None:
    saving.change(user, entry, "confirmed", confirmed=True)


def cases_using(entry: Feature | FailureMode) -> list[Case]:
    if isinstance(entry, FailureMode):
        return list(entry.cases.all())
    return [case for case in Case.objects.all() if str(entry.pk) in case.features]


def stored_values(given: Mapping[str, Any], had: Iterable[str] = ()) -> dict[str, Value]:
    """From values by name to `Case.features`. A case keeps the retired features that it `had`."""
    listed, values = entries(Feature), {}
    for name, value in given.items():
        feature = listed.get(squeeze(name))
        if feature is None:
            raise ValidationError({"features": not_listed(name, listed, "feature")})
        if value in (None, "", "unknown") and value not in feature.categories:
            continue
        if feature.retired and str(feature.pk) not in had:
            raise ValidationError({"features": f"The feature “{feature}” is retired."})
        try:
            values[str(feature.pk)] = checked_value(feature, value)
        except ValueError as error:
            raise ValidationError({"features": f"{feature}: {error}"}) from None
    return values


@lru_cache(maxsize=4096)
def value_key(text: str) -> str:
    """What the spellings of one value share. Signs stay, since “<5” is not “>5”."""
    return unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")


def checked_value(feature: Feature, value: Any) -> Value:
    """Raises ValueError with what was expected."""
    if feature.form == Feature.Form.NUMBER:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        if is_number and abs(value) <= LARGEST_NUMBER:
            return float(value)
        raise ValueError(f"“{value!s:.40}” is not a number of at most {LARGEST_NUMBER:g}.")
    allowed: Mapping[str, Value] = {value_key(each): each for each in feature.categories} or TICKS
    if (text := value_key(str(value))) in allowed:
        return allowed[text]
    expected = ", ".join(feature.categories) or "present, absent, unknown"
    raise ValueError(f"“{value!s:.40}” is not one of: {expected}.")


def _tidy(entry: Feature | FailureMode) -> None:
    entry.name = " ".join(entry.name.split())
    entry.key = squeeze(entry.name)
    if not entry.key:
        raise ValidationError({"name": "Give a name with letters or digits in it."})
    if twin := type(entry).objects.filter(key=entry.key).exclude(pk=entry.pk).first():
        raise ValidationError({"name": f"“{twin}” is in the catalogue already."})
    if isinstance(entry, Feature):
        _tidy_form(entry)


def _tidy_form(feature: Feature) -> None:
    if feature.form != Feature.Form.NUMBER:
        feature.unit = ""
    elif feature.unit:
        if (unit := units.parse_unit(feature.unit)) is None:
            raise ValidationError({"unit": f"“{feature.unit}” is not a unit that is known here."})
        feature.unit = unit
    names = feature.categories = feature.categories if feature.form == Feature.Form.CATEGORY else []
    if feature.form == Feature.Form.CATEGORY and not (
        0 < len(set(map(value_key, names))) == len(names) <= MOST_CATEGORIES
        and all(0 < len(name) <= 100 for name in names)
    ):
        raise ValidationError(
            {"categories": f"Give 1 to {MOST_CATEGORIES} different values of up to 100 characters."}
        )


def _check_cases_still_read(feature: Feature, draft: Any) -> None:
    recast = (draft.form, draft.unit) != (feature.form, feature.unit)
    dropped = set(feature.categories) - set(draft.categories)
    for case in cases_using(feature) if recast or dropped else ():
        if recast:
            raise ValidationError(f"{case} has this feature, so its form and unit cannot change.")
        if (value := case.features[str(feature.pk)]) in dropped:
            raise ValidationError({"categories": f"{case} has the value “{value}”. Keep it."})
