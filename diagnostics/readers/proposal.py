"""Proposes how to read a plain table, from its names and a sample of its rows.

A column whose use is a guess gets a note, and a proposal with any note is put to the user.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from diagnostics.bounds import Parameter
from diagnostics.readers import columns
from diagnostics.readers.columns import Meaning, squeeze
from diagnostics.readers.dates import SERIAL_DAYS, looks_dated, read_moments
from diagnostics.readers.mapping import NAME, NAMED_ROLES, ColumnUse, TableMapping, own_parameter
from diagnostics.readers.results import Misfit
from diagnostics.readers.survey import Survey
from diagnostics.readers.table import Table
from diagnostics.readers.table_times import EARLIEST_TIMESTAMP
from diagnostics.units import convertible, parse_unit, symbol

_LONGEST_SAMPLE_STEP = 60
_SHORTEST_FLIGHT_STEP = 600
_FEWEST_SAMPLES = 30
_MOST_CATEGORIES = 30


def propose(
    table: Table, surveys: list[Survey], parameters: Sequence[Parameter]
) -> tuple[TableMapping, list[str]]:
    """The likeliest mapping, and the doubts about it that belong to no one column."""
    meanings = columns.settle_propeller([columns.meaning_of(s.name, s.unit_cell) for s in surveys])
    uses = [_use(*pair, parameters) for pair in zip(surveys, meanings, strict=True)]
    uses = _without_rivals(_with_time(uses, surveys), meanings, surveys)
    mapping = TableMapping("rows", uses)
    layout, doubt = _layout(mapping, surveys, len(table.sample))
    needs_interval = layout == "samples" and not mapping.with_role("time", "date")
    doubts = [] if table.has_header else ["The table has no column names."]
    mapping = replace(mapping, layout=layout, interval=1.0 if needs_interval else None)
    return mapping, [*doubts, *filter(None, [doubt])]


def _use(survey: Survey, meaning: Meaning | None, parameters: Sequence[Parameter]) -> ColumnUse:
    if survey.is_position:
        return ColumnUse(survey.title, "position")
    if own := _as_own_parameter(survey, parameters, meaning):
        return own
    if meaning and not survey.is_text:
        return _as_known(survey, meaning)
    if (role := columns.role_of(survey.name)) and (use := _in_role(survey, role)):
        return use
    if not survey.cells:
        return ColumnUse(survey.title, "ignore")
    return _as_new(survey)


def _as_own_parameter(
    survey: Survey, parameters: Sequence[Parameter], meaning: Meaning | None
) -> ColumnUse | None:
    """A parameter that the installation has defined, and the catalogue does not know."""
    for words, spelling in [(survey.name, ""), *columns.name_and_unit_splits(survey.name)]:
        key = squeeze(words)
        named = (p.name for p in parameters if key in (squeeze(p.name), squeeze(p.label)))
        name = next(named, _new_name(words))
        own = own_parameter(name, parameters)
        if own is None or not key or (meaning and columns.unit_of(name) is not None):
            continue
        if own.categories:
            return ColumnUse(survey.title, "category", name)
        unit = parse_unit(spelling or survey.unit_cell) or survey.unit_beside
        use = ColumnUse(survey.title, "parameter", name, unit or own.unit)
        # These are the units that differ from one hangar to the next.
        if not unit and own.unit in ("degF", "degC", "psi", "bar"):
            return replace(use, note=f"No unit is given. Is it {symbol(own.unit)}?")
        return use
    return None


def _as_known(survey: Survey, meaning: Meaning) -> ColumnUse:
    if meaning.unit == "" and survey.unit_beside:
        meaning = columns.with_unit(replace(meaning, unit=survey.unit_beside))
    use = ColumnUse(survey.title, "parameter", meaning.name, meaning.unit or "")
    if meaning.unit == "percent" and survey.likely_unit(meaning.name) == "dimensionless":
        return replace(
            use, unit="dimensionless", note="The values look like fractions of 1, not %."
        )
    if meaning.unit or (meaning.unit == "" and not columns.usual_ranges(meaning.name)):
        return replace(use, unit=meaning.unit or columns.unit_of(meaning.name) or "")
    if meaning.unit is None:
        return replace(use, role="ignore", note="Its unit is not known, or not of this quantity.")
    unit = survey.likely_unit(meaning.name)
    name = columns.with_unit(replace(meaning, unit=unit or columns.unit_of(meaning.name))).name
    if unit is None:
        unit = columns.unit_of(name) or ""
        return replace(use, unit=unit, note=f"No unit is given. Is it {symbol(unit)}?")
    note = f"No unit is given. The values suggest {symbol(unit) or 'a fraction of 1'}."
    return replace(use, parameter=name, unit=unit, note=note)


def _in_role(survey: Survey, role: str) -> ColumnUse | None:
    """None if the cells do not suit what the name suggests."""
    use = ColumnUse(survey.title, role)
    if not survey.cells:
        return replace(use, role="ignore")
    if role in ("cycle", "hours"):
        return use if not survey.is_text else None
    if role == "time" and all(re.fullmatch(r"0?0:\d\d", cell) for cell in survey.cells[:3]):
        return replace(
            use, note="Read as hours and minutes. If not, ignore it and give the interval."
        )
    if role not in ("time", "date") or survey.is_text:
        return use
    middle = float(np.median(survey.numbers))
    is_serial = SERIAL_DAYS[0] < middle < SERIAL_DAYS[1]
    if role == "date":
        return use if is_serial or 19_000_000 < middle < 21_000_000 else None
    unit = survey.stated_unit or parse_unit(survey.name)
    if unit and convertible(unit, "second"):
        return replace(use, unit=unit)
    if middle > EARLIEST_TIMESTAMP:
        return replace(use, unit="millisecond" if middle > 1000 * EARLIEST_TIMESTAMP else "second")
    if (is_serial or 0 < middle < 1) and np.median(
        np.abs(np.diff([middle, *survey.numbers[:20]]))
    ) < 0.005:
        return replace(use, unit="day", note="" if is_serial else "Is this a fraction of a day?")
    if is_serial and re.search("date|stamp", survey.name, re.I):
        return replace(use, unit="day", note="Are these a spreadsheet's numbers for dates?")
    return replace(use, unit="second", note="No unit is given. Does it count seconds?")


def _as_new(survey: Survey) -> ColumnUse:
    words = columns.split_unit(survey.name)[0]
    name = _new_name(words) or f"column_{survey.index + 1}"
    if columns.unit_of(name) is not None and survey.is_text:
        name += "_text"
    note = "This name is not known."
    if not survey.is_text:
        unit = survey.stated_unit or survey.unit_beside or ""
        if known := columns.unit_of(name):  # one of C-MAPSS's symbols, which may mean anything
            unit = unit or known
        return ColumnUse(survey.title, "parameter", name, unit, note)
    distinct = len(set(survey.cells))
    is_category = distinct <= _MOST_CATEGORIES and not looks_dated(survey.cells[0])
    return ColumnUse(survey.title, "category" if is_category else "ignore", name, note=note)


def _new_name(words: str) -> str:
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    if NAME.fullmatch(plain):
        return plain
    name = re.sub(r"[^a-z0-9]+", "_", plain).strip("_")[:50]
    return f"column_{name}" if name[:1].isdigit() else name


def _with_time(uses: list[ColumnUse], surveys: list[Survey]) -> list[ColumnUse]:
    """Where no name says so, the first column of dates or times is the time."""
    if any(use.role in ("time", "date") for use in uses):
        return uses
    dated = [s.index for s in surveys if s.is_dated and uses[s.index].role == "ignore"]
    timed = next((i for i in dated if ":" in surveys[i].cells[0]), None)
    day = next((i for i in dated if ":" not in surveys[i].cells[0]), None)
    roles = {timed: "time", day: "date"}
    return [
        ColumnUse(use.name, roles[i], note="It holds dates or times.") if i in roles else use
        for i, use in enumerate(uses)
    ]


def _without_rivals(
    uses: list[ColumnUse], meanings: Sequence[Meaning | None], surveys: list[Survey]
) -> list[ColumnUse]:
    """Of the columns with one use, keeps the best named that has cells."""

    def target(use: ColumnUse) -> str:
        return columns.full_name(use.parameter) if use.role in NAMED_ROLES else f"the {use.role}"

    ranks = [(not s.cells, m.rank if m else 0) for s, m in zip(surveys, meanings, strict=True)]
    winners: dict[str, int] = {}
    copies: Counter[str] = Counter()
    settled = list(uses)
    for index in sorted(range(len(uses)), key=ranks.__getitem__):
        use = uses[index]
        winner = winners.setdefault(target(use), index)
        if winner == index or use.role in ("ignore", "position"):
            continue
        copies[use.parameter] += 1
        if use.role in NAMED_ROLES and meanings[index] is None:
            name = f"{use.parameter}_{copies[use.parameter] + 1}"
            settled[index] = replace(use, parameter=name, note="Another column has this name.")
        else:
            note = (
                f"“{uses[winner].name}” is read instead." if ranks[winner] == ranks[index] else ""
            )
            settled[index] = replace(use, role="ignore", note=note)
    return settled


def _layout(mapping: TableMapping, surveys: list[Survey], length: int) -> tuple[str, str]:
    """Samples or rows, and the doubt about it."""
    step = _time_step(mapping, surveys)
    if step is not None:
        if _LONGEST_SAMPLE_STEP < step < _SHORTEST_FLIGHT_STEP:
            return "samples", f"The rows are {step:.0f} s apart, which could be samples or flights."
        return "samples" if step <= _LONGEST_SAMPLE_STEP else "rows", ""
    if mapping.with_role("cycle"):
        return "rows", ""
    uses = mapping.with_role("parameter").values()
    in_flight = any(
        columns.full_name(use.parameter) != use.parameter or "." in use.parameter for use in uses
    )
    if in_flight and length >= _FEWEST_SAMPLES and not mapping.with_role("component", "label"):
        return "samples", "No column is the time. Are the rows samples, 1 s apart?"
    if mapping.with_role("category", "label"):
        return "rows", ""
    return "rows", "No column is the time or the cycle. Is each row one flight?"


def _time_step(mapping: TableMapping, surveys: list[Survey]) -> float | None:
    """The usual time between the first rows; infinite for dates alone, and None without either."""
    times = mapping.with_role("time") or mapping.with_role("date")
    if not times:
        return None
    column, use = next(iter(times.items()))
    survey = surveys[column]
    if use.unit:
        per_unit = {"day": 86_400, "hour": 3600, "minute": 60, "millisecond": 0.001}.get(
            use.unit, 1
        )
        seconds = survey.numbers[:100] * per_unit
    else:
        try:
            moments = read_moments(pa.array(survey.cells[:100], pa.string()), "day_first")
        except Misfit:
            return np.inf
        seconds = (np.nan_to_num(moments.day) + moments.clock)[~np.isnan(moments.clock)]
    # Flights on different days may leave at the same time, and several components share a flight.
    days = [surveys[i].cells[:100] for i in mapping.with_role("date") if i != column]
    steps = np.abs(np.diff(seconds))
    if not np.any(steps > 0) or (days and 10 * (len(set(days[0])) - 1) > len(seconds)):
        return np.inf
    return float(np.median(steps[steps > 0]))
