"""What a report says, as plain data. The page, the PDF and the workbook all show this."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, is_dataclass
from datetime import datetime
from typing import Any, Literal

from django.core.serializers.json import DjangoJSONEncoder

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Cell:
    """A workbook gets `value` for `text` and `more` for `detail`, where they are given."""

    text: str
    detail: str = ""  # in small print, under the text
    level: str = ""  # a zone or "unknown": the text is shown as a badge
    link: tuple[str, int] | None = None  # such as ("alert", 7)
    value: Any = None
    more: dict[str, Any] = field(default_factory=dict)  # further columns, by title


@dataclass(frozen=True)
class Column:
    title: str
    share: float = 0  # of the width that is left over; with none it is as wide as its cells
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    name: str  # of its sheet in the workbook; tables of one name share a sheet
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    empty: str = "None."
    about: str = ""  # a heading above it, and a first column in the workbook
    block: str = "table"


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "small", "heading", "warning"] = "plain"
    block: str = "text"


@dataclass(frozen=True)
class Verdict:
    badge: Cell
    text: str
    block: str = "verdict"


@dataclass(frozen=True)
class Figures:
    figures: Sequence[tuple[str, Cell]]
    block: str = "figures"


@dataclass(frozen=True)
class Chart:
    """Its words stay out of the picture, so that they are set as any other text is."""

    title: str
    svg: str
    legend: Sequence[tuple[str, str]] = ()  # label and colour


@dataclass(frozen=True)
class Charts:
    charts: Sequence[Chart]
    across: int = 1
    block: str = "charts"


Block = Table | Text | Verdict | Figures | Charts


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subject: str
    number: str
    issued_at: datetime
    facts: Sequence[tuple[str, str]]
    simulated: bool
    sections: Sequence[Section]
    notice: str
    signatories: Sequence[str]
    format_version: int = FORMAT_VERSION

    def as_json(self) -> str:
        return json.dumps(self, cls=_Encoder, ensure_ascii=False, allow_nan=False)


class _Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        return vars(o) if is_dataclass(o) else super().default(o)
