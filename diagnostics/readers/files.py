"""Reads any file that a user uploads, by the first format that knows it."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from diagnostics.bounds import Parameter
from diagnostics.readers import formats, limits
from diagnostics.readers.formats import plain
from diagnostics.readers.request import Request
from diagnostics.readers.results import Contents, Unreadable
from diagnostics.readers.table import SAMPLE_ROWS, Head
from diagnostics.readers.text import Text

_SHORT_HEAD_LINES = 16


@cache
def recorder_formats() -> list[ModuleType]:
    found = pkgutil.iter_modules(formats.__path__, f"{formats.__name__}.")
    modules = (import_module(each.name) for each in found)
    return sorted((each for each in modules if each is not plain), key=lambda each: each.ORDER)


def _nothing_remembered(shape: str) -> Mapping[str, Any]:
    return {}


def read_file(
    path: Path,
    name: str,
    answers: Mapping[str, Any] = {},
    remembered: Callable[[str], Mapping[str, Any]] = _nothing_remembered,
    parameters: Sequence[Parameter] = (),
) -> Contents:
    """The sessions or rows in the file at `path`, which the user knows as `name`.

    Raises Unreadable, or a Question whose reply belongs in `answers`. `remembered` gives the
    replies for earlier files of a shape, and `parameters` are the installation's own.
    """
    if path.stat().st_size > limits.FILE_BYTES:
        raise Unreadable(f"The file is over the limit of {limits.in_words(limits.FILE_BYTES)}.")
    name = name.replace("\\", "/").rpartition("/")[2]
    with path.open("rb") as file:
        text = Text(file, name)
        # Nearly every log shows its format in a few lines, which are quicker to take apart.
        for lines in (_SHORT_HEAD_LINES, SAMPLE_ROWS):
            request = Request(Head(text, lines), name, answers, remembered, parameters)
            if not request.head.rows or (lines < SAMPLE_ROWS and not request.head.reaches_data):
                continue
            for file_format in recorder_formats():
                if contents := file_format.read(request):
                    return contents
        return plain.read(request)
