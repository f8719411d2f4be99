"""A document as a PDF. Typst gets it as JSON, so no text in it is ever read as markup."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from healthapp.palette import ZONE_COLOURS
from healthapp.reports.document import Document
from healthapp.reports.output.fonts import font_folders

MOST_ROWS = 1000  # of one table; the workbook has them all
_LAYOUT = Path(__file__).with_name("report.typ")


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts(False, False, [str(folder) for folder in font_folders()])


def pdf_of(document: Document) -> bytes:
    import typst

    style = {"zones": ZONE_COLOURS, "most_rows": MOST_ROWS}
    return typst.compile(
        str(_LAYOUT),
        font_paths=_fonts(),
        sys_inputs={"document": document.as_json(), "style": json.dumps(style)},
        timestamp=int(document.issued_at.timestamp()),
    )
