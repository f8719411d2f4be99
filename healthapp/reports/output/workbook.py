"""A document as a workbook: its words on the first sheet, and a sheet for each kind of table."""

from collections.abc import Iterator, Sequence
from typing import Any

from healthapp.reports.document import Cell, Document, Figures, Table, Text, Verdict
from healthapp.spreadsheets import Sheet, workbook


def workbook_of(document: Document) -> bytes:
    tables: dict[str, list[Table]] = {}
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Table):
                tables.setdefault(block.name, []).append(block)
    summary = ([document.title, document.subject], _summary(document))
    return workbook({"Summary": summary, **{name: _sheet(each) for name, each in tables.items()}})


def _summary(document: Document) -> Iterator[Sequence[Any]]:
    if document.simulated:
        yield "Simulated", "This report contains simulated data."
    yield "Report", document.number
    yield from document.facts
    for section in document.sections:
        for block in section.blocks:
            match block:
                case Verdict(badge, text):
                    yield badge.text, text
                case Text(text):
                    yield section.title, text
                case Figures(figures):
                    yield from ((label, _value(cell)) for label, cell in figures)
    yield "Notice", document.notice


def _value(cell: Cell) -> Any:
    return cell.text if cell.value is None else cell.value


def _more(cell: Cell) -> dict[str, Any]:
    return cell.more or ({"note": cell.detail} if cell.detail else {})


def _sheet(tables: Sequence[Table]) -> Sheet:
    rows = [(table.about, row) for table in tables for row in table.rows]
    further = [
        list(dict.fromkeys(key for _, row in rows for key in _more(row[index])))
        for index in range(len(tables[0].columns))
    ]
    header = ["About"]
    for column, keys in zip(tables[0].columns, further, strict=True):
        header += [column.title, *(f"{column.title}: {key}" for key in keys)]
    lines = []
    for about, row in rows:
        line: list[Any] = [about]
        for cell, keys in zip(row, further, strict=True):
            line += [_value(cell), *map(_more(cell).get, keys)]
        lines.append(line)
    first = 0 if any(table.about for table in tables) else 1
    return header[first:], [line[first:] for line in lines]
