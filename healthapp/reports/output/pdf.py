"""A document as a PDF. Typst gets it as JSON, so no text in it is ever read as markup."""

import json
from pathlib import Path

from healthapp import wording
from healthapp.palette import ZONE_COLOURS
from healthapp.reports.document import Document
from healthapp.reports.output.fonts import all_fonts, families_for

MOST_ROWS = 1000  # of one table; the workbook has them all
_LAYOUT = Path(__file__).with_name("report.typ")


def pdf_of(document: Document) -> bytes:
    import typst

    content = document.as_json()
    families, missing = families_for(content)
    style = {
        "zones": ZONE_COLOURS,
        "most_rows": MOST_ROWS,
        "fonts": families,
        "unprintable": wording.some_of([f"U+{ord(each):04X}" for each in sorted(missing)], 3),
    }
    return typst.compile(
        str(_LAYOUT),
        font_paths=all_fonts(),
        sys_inputs={"document": content, "style": json.dumps(style)},
        timestamp=int(document.issued_at.timestamp()),
    )
