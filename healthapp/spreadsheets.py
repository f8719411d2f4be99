"""Tables as CSV and as workbooks, read and written. No text becomes a formula or a link."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from diagnostics.readers.results import Unreadable

if TYPE_CHECKING:
    from diagnostics.readers.table import Records

# A header, and rows of text, numbers, times and None.
Sheet = tuple[Sequence[str], Iterable[Sequence[Any]]]

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
MAX_WORKBOOK_CELLS = 3_000_000
_MAX_SHEET_ROWS = 1_048_575
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_STRAYS = str.maketrans({"\0": None, "\xa0": " "})  # PostgreSQL cannot store the first


def refusal(message: str | list[str]) -> ValidationError:
    return ValidationError({"file": message})


def read(name: str, content: bytes, most_rows: int) -> "Records":
    from diagnostics.readers.table import read_records

    try:
        records = read_records(content, name)
    except Unreadable as error:
        raise refusal(str(error)) from None
    if not records.rows:
        raise refusal("The file has column names, but no rows.")
    if len(records.rows) > most_rows:
        raise refusal(f"The file is over the limit of {most_rows:,} rows. Split it in parts.")
    rows = [[cell.translate(_STRAYS) for cell in row] for row in records.rows]
    return replace(records, header=[cell.translate(_STRAYS) for cell in records.header], rows=rows)


def download(name: str, extension: str, sheet: Sheet) -> HttpResponseBase:
    response: HttpResponseBase
    if extension == "csv":
        response = StreamingHttpResponse(csv_chunks(sheet))
    else:
        response = HttpResponse(workbook({"Data": sheet}))
    response["Content-Type"] = CONTENT_TYPES[extension]
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name}.{extension}"))
    return response


def csv_chunks(sheet: Sheet) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without it, Excel does not take the file for UTF-8
    rows = chain([sheet[0]], sheet[1])
    while some := list(islice(rows, 1000)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in some)
        yield text.getvalue().encode()


def workbook(sheets: Mapping[str, Sheet]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    options = {
        "constant_memory": True,
        "tmpdir": str(settings.FILE_UPLOAD_TEMP_DIR),
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with xlsxwriter.Workbook(content, options) as book:
        for title, sheet in sheets.items():
            _fill(book, book.add_worksheet(title), sheet)
    return content.getvalue()


def _fill(book: Any, page: Any, sheet: Sheet) -> None:
    header, rows = sheet
    # `write` would still take "{=…}" for an array formula.
    page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
    page.freeze_panes(1, 0)
    for column, title in enumerate(header):
        page.set_column(column, column, max(len(title) + 2, 19))
    page.write_row(0, 0, header, book.add_format({"bold": True}))
    for number, row in enumerate(rows, 1):
        if number > _MAX_SHEET_ROWS or number * len(header) > MAX_WORKBOOK_CELLS:
            raise ValidationError(
                f"A workbook holds at most {MAX_WORKBOOK_CELLS:,} cells here. Export it as CSV."
            )
        page.write_row(number, 0, [_workbook_cell(cell) for cell in row])


def _workbook_cell(cell: Any) -> Any:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    if isinstance(cell, datetime):
        return cell.astimezone(UTC).replace(tzinfo=None)
    return str(cell) or None if isinstance(cell, str) else cell


def _csv_cell(cell: Any) -> Any:
    cell = _workbook_cell(cell)
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    if isinstance(cell, datetime):
        return f"{cell.isoformat()}Z"
    return cell.isoformat() if isinstance(cell, date) else cell
