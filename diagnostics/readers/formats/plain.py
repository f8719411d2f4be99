"""Any other table. What its header leaves open is asked once, as a mapping to confirm."""

import hashlib
import re
from dataclasses import replace
from typing import Any

from diagnostics.readers.blocks import NO_ROWS
from diagnostics.readers.body import read_body
from diagnostics.readers.columns import squeeze, usual_ranges
from diagnostics.readers.dates import read_moments
from diagnostics.readers.mapping import ColumnUse, TableMapping, check_mapping, parse_reply
from diagnostics.readers.numbers import is_number, parse_number
from diagnostics.readers.proposal import propose
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents, Misfit, Question, Unreadable
from diagnostics.readers.rows import read_rows
from diagnostics.readers.survey import Survey, survey_columns
from diagnostics.readers.table import Table, is_data
from diagnostics.readers.table_samples import read_samples
from diagnostics.readers.table_times import time_columns
from diagnostics.units import symbol

_PREVIEW_ROWS = 8
_YEAR_LAST = re.compile(r"(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)\b")


def read(request: Request) -> Contents:
    head = request.head
    header = head.find_header()
    table = Table(head, header)
    _check_is_table(table)
    surveys = survey_columns(table)
    mapping, doubts = propose(table, surveys, request.parameters)
    mapping, open_points = _with_open_points(table, mapping, request)
    unsure = [use for use in mapping.columns if use.note]
    doubts += [*open_points.values(), *([_about_columns(unsure)] if unsure else [])]
    shape = _shape(table, mapping)
    try:
        if "mapping" in request.answers:
            reply = request.answers["mapping"]
            mapping = parse_reply(reply, mapping)
            doubts = [text for key, text in open_points.items() if key not in reply]
        elif shape and "mapping" in (earlier := request.remembered(shape)):
            mapping, doubts = _recall(earlier["mapping"], mapping, surveys)
            doubts = [*open_points.values(), *doubts]
        if not doubts:
            check_mapping(mapping, request.parameters)
            return _read_mapped(Table(head, header, mapping.decimal), mapping, request)
    except Misfit as misfit:
        doubts = [str(misfit)]
    except Question as question:  # about a cell that the sample did not hold, or one left blank
        mapping, doubts = _with_first_option(mapping, question), [question.text]
    raise Question(
        "mapping",
        " ".join(doubts),
        proposal=mapping.as_json(),
        preview=_preview(table, mapping),
        shape=shape,
    )


def _check_is_table(table: Table) -> None:
    """A letter, a web page or a program's settings would otherwise get a question."""
    first = table.text.first_block[:200].lstrip()
    if first.startswith((b"<", b"{", b"[{", b"[\n")):
        raise Unreadable("This is XML, HTML or JSON, not a log or a table. Export it as CSV.")
    in_columns = table.has_header and table.width > 1 and not table.separator.is_space
    if in_columns and not table.first_rows:
        raise Unreadable(NO_ROWS)
    rows = table.sample
    has_numbers = any(is_data(cell) for row in rows[:50] for cell in row)
    ragged = 2 * len(rows) < len(table.first_rows) or not rows
    if ragged or not (has_numbers or in_columns):
        raise Unreadable("This is not a log or a table: it has no rows and columns of readings.")


def _about_columns(unsure: list[ColumnUse]) -> str:
    names = ", ".join(f"“{use.name}”" for use in unsure[:3])
    if len(unsure) == 1:
        return f"{names}: {unsure[0].note}"
    more = f" and {len(unsure) - 3} more" if len(unsure) > 3 else ""
    return f"The header leaves the meaning or the unit open for {names}{more}."


def _shape(table: Table, proposal: TableMapping) -> str:
    """The header, and what each column turned out to hold: a name alone could mislead.

    Two tables without names have only their width in common, which is too little to go by.
    """
    if not table.has_header:
        return ""
    columns = [
        (squeeze(name + unit), use.role, use.role == "time" and use.unit)
        for name, unit, use in zip(table.names, table.units, proposal.columns, strict=True)
    ]
    described = repr((table.separator.character, proposal.layout, columns))
    return hashlib.sha256(described.encode()).hexdigest()[:32]


def _with_open_points(
    table: Table, mapping: TableMapping, request: Request
) -> tuple[TableMapping, dict[str, str]]:
    """Adds the decimal mark and the order of dates, where the file does not show them.

    Each is as the sender gave it, or else a guess, whose question is returned by its key.
    """
    questions = []
    try:
        for cell in {cell for row in table.sample for cell in row} if not table.decimal else ():
            if is_number(cell):
                parse_number(cell, "")
    except Question as question:
        questions.append(question)
    for column in time_columns(mapping)[1]:
        dates = [match for row in table.sample if (match := _YEAR_LAST.match(row[column]))]
        # The whole column is read only if the sample does not show the order.
        if dates and all(int(date[1]) <= 12 >= int(date[3]) for date in dates):
            cells = read_body(table, {}, [column]).texts[column]
            try:
                read_moments(cells)
            except Question as question:
                questions.append(question)
                mapping = replace(mapping, date_spelling=_date_spelling(dates))
    unanswered = {}
    for asked in questions:
        given: dict[str, Any] = {asked.key: request.answer(asked.key, asked.options)}
        if given[asked.key]:
            mapping = replace(mapping, **given)
        else:
            mapping, unanswered[asked.key] = _with_first_option(mapping, asked), asked.text
    return mapping, unanswered


def _with_first_option(mapping: TableMapping, question: Question) -> TableMapping:
    if question.key == "decimal":
        return replace(mapping, decimal="comma" if "," in question.text.split("”")[0] else "point")
    # Of the spreadsheets' own spellings, only the American one has no leading zeros.
    american = mapping.date_spelling.startswith("1/")
    return replace(mapping, date_order="month_first" if american else "day_first")


def _date_spelling(dates: list[re.Match[str]]) -> str:
    """Such as "01/4": with leading zeros, slashes, and four digits in the year."""
    parts = [part for date in dates for part in (date[1], date[3])]
    zeros = (
        "1" if any(len(p) == 1 for p in parts) else "01" if any(p[0] == "0" for p in parts) else "?"
    )
    return f"{zeros}{dates[0][2]}{len(dates[0][4])}"


def _recall(
    reply: object, proposal: TableMapping, surveys: list[Survey]
) -> tuple[TableMapping, list[str]]:
    """An earlier file's columns, and the signs that this file differs from that one.

    The order of dates and the decimal mark come from the computer that saved a file, and not from
    its header, so they are never carried over.
    """
    earlier = parse_reply(reply, proposal)
    columns = [_recall_column(*pair) for pair in zip(earlier.columns, surveys, strict=True)]
    mapping = replace(proposal, layout=earlier.layout, interval=earlier.interval, columns=columns)
    return mapping, [f"“{use.name}”: {use.note}" for use in columns if use.note][:3]


def _recall_column(earlier: ColumnUse, survey: Survey) -> ColumnUse:
    """A unit that the header does not state holds only while the values agree with it."""
    likely = None
    if earlier.role == "parameter" and not survey.stated_unit:
        checkable = earlier.unit in usual_ranges(earlier.parameter)
        likely = survey.unit_beside or (
            survey.likely_unit(earlier.parameter) if checkable else None
        )
    if likely is None or likely == earlier.unit:
        return replace(earlier, note="")
    was, now = (symbol(unit) or "without a unit" for unit in (earlier.unit, likely))
    return replace(
        earlier, note=f"It was {was} in an earlier file, but these values suggest {now}."
    )


def _read_mapped(table: Table, mapping: TableMapping, request: Request) -> Contents:
    reader = read_samples if mapping.layout == "samples" else read_rows
    contents = reader(table, mapping, request.parameters)
    assumed: dict[str, list[str]] = {}
    for survey in survey_columns(table):
        use = mapping.columns[survey.index]
        if use.role == "parameter" and use.unit and not (survey.stated_unit or survey.unit_beside):
            assumed.setdefault(symbol(use.unit) or "fractions of 1", []).append(use.name)
    notes = [f"Taken to be in {unit}: {', '.join(names)}." for unit, names in assumed.items()]
    for quality in [session.quality for session in contents.sessions] or [contents.quality]:
        quality.assumptions += notes
    return contents


def _preview(table: Table, mapping: TableMapping) -> list[list[str]]:
    return [
        [
            "" if use.role == "position" else cell[:60]
            for use, cell in zip(mapping.columns, row, strict=True)
        ]
        for row in table.sample[:_PREVIEW_ROWS]
    ]
