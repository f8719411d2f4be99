"""What a format is given to read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from diagnostics.bounds import Parameter
from diagnostics.readers.numbers import DECIMALS
from diagnostics.readers.table import Head, Table


@dataclass(frozen=True)
class Request:
    head: Head
    name: str  # without its folders
    answers: Mapping[str, Any]
    remembered: Callable[[str], Mapping[str, Any]]
    parameters: Sequence[Parameter]

    def answer(self, key: str, options: Mapping[str, str]) -> str:
        """The reply to a question with options; blank unless it is one of them."""
        reply = self.answers.get(key)
        return reply if isinstance(reply, str) and reply in options else ""

    def table(self, header: int | None) -> Table:
        return Table(self.head, header, self.answer("decimal", DECIMALS))
