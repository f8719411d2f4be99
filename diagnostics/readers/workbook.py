"""An .xlsx workbook's sheet as CSV, which the shared table reader then reads like any other."""

import csv
import io
import re
import zipfile
from typing import IO

from diagnostics.readers import limits
from diagnostics.readers.numbers import EITHER_MARK
from diagnostics.readers.results import Unreadable

ZIP_SIGNATURE = b"PK\x03\x04"

_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["']""")


def as_csv(file: IO[bytes]) -> tuple[bytes, list[str]]:
    """The fullest sheet, and a note if that leaves others unread."""
    from python_calamine import CalamineWorkbook

    try:
        _check_size(file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        )
        sizes = {sheet.name: sheet.height * sheet.width for sheet in sheets}
        fullest = max(sizes, key=sizes.__getitem__)
        rows = book.get_sheet_by_name(fullest, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is not an Exception
        raise Unreadable("The workbook or zip is damaged, and cannot be opened.") from error
    text = io.StringIO()
    csv.writer(text).writerows([_cell_text(cell) for cell in row] for row in rows)
    others = [name for name, size in sizes.items() if size and name != fullest]
    notes = [f"Only the sheet “{fullest}” was read, not: {', '.join(others)}."] if others else []
    return text.getvalue().encode(), notes


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # The number 1.234 must not be mistaken for text that has a point between its thousands.
    text = f"{cell:.15g}"
    return text + "0" if EITHER_MARK.fullmatch(text) else text


def _check_size(file: IO[bytes]) -> None:
    """Calamine lays a sheet out in full, so two cells far apart could take all the memory."""
    with zipfile.ZipFile(file) as package:
        if "xl/workbook.xml" not in package.namelist():
            raise Unreadable("This is a document or an archive, not a log or an .xlsx workbook.")
        if sum(part.file_size for part in package.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
            size = limits.in_words(limits.WORKBOOK_UNPACKED_BYTES)
            raise Unreadable(f"The workbook unpacks to more than {size}. Save it as CSV.")
        for part in package.infolist():
            content = package.read(part)
            if b"sheetData" in content and _extent(content) > limits.WORKBOOK_CELLS:
                raise Unreadable(
                    f"A sheet spans more than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV."
                )


def _extent(sheet: bytes) -> int:
    columns, last_row = {b"A"}, 0
    for cell in _CELL.finditer(sheet):
        if cell[1]:
            columns.add(cell[1].upper())
        last_row = max(last_row, int(cell[2]))
    last_column = max(columns, key=lambda letters: (len(letters), letters))[:8]
    return last_row * sum(26**i * (letter - 64) for i, letter in enumerate(last_column[::-1]))
