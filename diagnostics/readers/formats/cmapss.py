"""NASA's C-MAPSS turbofan files: no header; unit, cycle, 3 settings and 21 sensors."""

from diagnostics import catalogue
from diagnostics.readers import rows
from diagnostics.readers.columns import unit_of
from diagnostics.readers.mapping import ColumnUse, TableMapping
from diagnostics.readers.numbers import is_number, parse_number
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents, Unreadable
from diagnostics.readers.table import filled_width

TITLE = "NASA C-MAPSS"
ORDER = 90  # it has no header to go by

# The fan inlet's temperature in °R over the simulated envelope, which marks a table as NASA's.
_FAN_INLET = (400, 600)


def read(request: Request) -> Contents | None:
    head = request.head
    if request.name.upper().startswith("RUL_") and filled_width(head.rows[-1]) == 1:
        raise Unreadable(
            "This C-MAPSS file holds the life left in each test engine, not readings. "
            "Upload the train_ and test_ files."
        )
    names = catalogue.names_in("cmapss")
    full = [row for row in head.rows if filled_width(row) == 2 + len(names)]
    if not full or not all(map(is_number, filter(None, full[0]))):
        return None
    inlet = parse_number(full[0][2 + names.index("t2")]) or 0
    if not _FAN_INLET[0] < inlet < _FAN_INLET[1]:
        return None
    table = request.table(None)
    columns = [
        ColumnUse("unit", "component"),
        ColumnUse("cycle", "cycle"),
        *(ColumnUse(name, "parameter", name, unit_of(name) or "") for name in names),
    ]
    if table.width < len(columns):
        return None
    table.names[: len(columns)] = [column.name for column in columns]
    # A program wrote these rows, so a short last one is cut, not typed that way.
    contents = rows.read_rows(table, TableMapping("rows", columns), (), may_be_cut=True)
    contents.format, contents.template = "NASA C-MAPSS", "turbofan-cmapss"
    contents.simulated = True
    return contents
