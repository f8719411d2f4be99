"""Cases as a spreadsheet: a row for each, and a column for each feature."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from diagnostics.readers.columns import squeeze
from diagnostics.readers.numbers import is_missing
from healthapp import spreadsheets
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.accounts.rights import Right, allows
from healthapp.cases import catalogue, feature_columns, search, tables
from healthapp.cases.cases import state_of, tidy_text
from healthapp.cases.models import MOST_TEXT, Case, FailureMode
from healthapp.fleet.models import ComponentType
from healthapp.spreadsheets import Sheet

if TYPE_CHECKING:
    from diagnostics.readers.table import Records

MOST_CASES = 10_000
_MOST_PROBLEMS = 8
# The first name of each is the one that an export writes.
COLUMNS = {
    "number": ("Case", "case number", "case id", "id"),
    "state": ("Case state",),
    "simulated": ("Simulated",),
    "component_type": ("Component type",),
    "mode": ("Failure mode", "mode", "class", "diagnosis"),
    "description": ("Description", "problem"),
    "cause": ("Cause", "root cause"),
    "remedy": ("Remedy", "action", "corrective action"),
}


@dataclass(frozen=True)
class Imported:
    added: int
    skipped: int  # as they were here already
    confirmed: int
    notes: list[str]


def export_cases(cases: QuerySet[Case]) -> Sheet:
    """With the features that any of them has or, as a blank to fill in, with all."""
    rows, features = (
        list(cases.select_related("mode", "component_type")),
        catalogue.features_by_id(),
    )
    used = {pk for case in rows for pk in case.features}
    shown = {pk: f for pk, f in features.items() if (pk in used if rows else not f.retired)}

    def cells(case: Case) -> list[Any]:
        names = (str(each or "") for each in (case.component_type, case.mode))
        values = (feature_columns.cell(case.features.get(pk)) for pk in shown)
        facts = case.pk, state_of(case), "yes" if case.simulated else "no"
        return [*facts, *names, case.description, case.cause, case.remedy, *values]

    header = [names[0] for names in COLUMNS.values()]
    return [*header, *map(feature_columns.title, shown.values())], map(cells, reversed(rows))


def import_cases(
    user: User | None,
    name: str,
    content: bytes,
    component_type: ComponentType | None = None,
    add_unknown: bool = False,
    confirm: bool = False,
) -> Imported:
    """All of the file, or none. `add_unknown` puts its new features and modes in the catalogue."""
    if confirm and user and not allows(user, Right.APPROVE):
        raise PermissionDenied(f"Your role may not {Right.APPROVE.value}.")
    records = spreadsheets.read(name, content, MOST_CASES)
    catalogue.install_starter()
    with transaction.atomic():
        read = _read_cases(user, records, component_type, add_unknown)
        new = tables.not_among(read, Case.objects.filter(retired=False).iterator(), _content)
        for case in new:
            if confirm and case.mode_id:
                case.confirmed_by, case.confirmed_at = user, timezone.now()
        Case.objects.bulk_create(new, 500)
        search.index_cases(new)
        confirmed = sum(case.confirmed_at is not None for case in new)
        if new:
            audit.record(
                user, "imported cases from", new[0], file=name, last=new[-1], confirmed=confirmed
            )
    return Imported(len(new), len(read) - len(new), confirmed, _notes(new))


def _read_cases(
    user: User | None, records: "Records", default_type: ComponentType | None, add_unknown: bool
) -> list[Case]:
    places = {field: records.find(*names) for field, names in COLUMNS.items()}
    if places["mode"] is None:
        raise spreadsheets.refusal("No column holds the failure mode. Name it “Failure mode”.")
    others = [at for at in range(len(records.header)) if at not in places.values()]
    features, problems = feature_columns.read_features(user, records, others, add_unknown)
    modes = catalogue.entries(FailureMode)
    types = {squeeze(each.name): each for each in ComponentType.objects.all()}
    cases = []
    for line, row, values in zip(records.lines, records.rows, features, strict=True):
        cells = {
            field: "" if at is None else tidy_text(feature_columns.unguarded(row[at]))
            for field, at in places.items()
        }
        case = Case(features=values, entered_by=user, component_type=default_type)
        try:
            _fill(case, cells, types)
            case.mode = _mode(user, cells["mode"], modes, add_unknown)
        except ValidationError as error:
            if not any(problem.endswith(error.messages[0]) for problem in problems):
                problems.append(f"Line {line}: {error.messages[0]}")
        if len(problems) > _MOST_PROBLEMS:
            break
        if cells["state"].casefold() != "retired":
            cases.append(case)
    if problems:
        more = ["There are more."] if len(problems) > _MOST_PROBLEMS else []
        advice = (
            "Nothing was imported. Correct the file, or choose to add its new features, values "
            "and modes to the catalogue."
        )
        last = "Nothing was imported." if add_unknown else advice
        raise spreadsheets.refusal([*problems[:_MOST_PROBLEMS], *more, last])
    return cases


def _fill(case: Case, cells: dict[str, str], types: dict[str, ComponentType]) -> None:
    for field in ("description", "cause", "remedy"):
        if len(cells[field]) > MOST_TEXT:
            raise ValidationError(f"The {field} is over the limit of {MOST_TEXT:,} characters.")
        setattr(case, field, cells[field])
    case.simulated = catalogue.TICKS.get(cells["simulated"].casefold(), False)
    if not is_missing(named := cells["component_type"]):
        if squeeze(named) not in types:
            raise ValidationError(f"There is no component type “{named[:100]}”.")
        case.component_type = types[squeeze(named)]


def _mode(
    user: User | None, name: str, modes: dict[str, FailureMode], add_unknown: bool
) -> FailureMode | None:
    if feature_columns.is_unknown(name):
        return None
    if squeeze(name) not in modes:
        if not add_unknown:
            raise ValidationError(catalogue.not_listed(name, modes, "failure mode"))
        modes[squeeze(name)] = catalogue.add_entry(user, FailureMode, name=name)
    return modes[squeeze(name)]


def _content(case: Case) -> Hashable:
    # A workbook keeps fewer digits than the database.
    values = {(k, f"{v:.10g}" if isinstance(v, float) else v) for k, v in case.features.items()}
    texts = case.description, case.cause, case.remedy
    return case.component_type_id, case.mode_id, texts, frozenset(values)


def _notes(new: Iterable[Case]) -> list[str]:
    modes, notes = [case.mode for case in new], []
    if without := modes.count(None):
        notes.append(f"Cases with no failure mode, which cannot be confirmed yet: {without:,}.")
    alone = [
        str(m) for m in dict.fromkeys(modes) if m and m.cases.filter(retired=False).count() == 1
    ]
    if alone:
        notes.append(
            f"Modes with only one case: {', '.join(alone)}. Weights cannot be learned or checked "
            "for a mode until it has a second."
        )
    return notes
