"""Log lines that name the job that they come from, and hold no secrets."""

import logging
import re
from contextvars import ContextVar

current_job: ContextVar[str] = ContextVar("current_job", default="")

_PASSWORD_IN_URL = re.compile(r"(?<=://)([^\s:/@]*):[^\s/]*@")
_ONE_TIME_LINK = re.compile(r"(/accounts/(?:setup|reset)/)\S+")


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(source)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.source = current_job.get() or record.name
        line = _PASSWORD_IN_URL.sub(r"\1:***@", super().format(record))
        return _ONE_TIME_LINK.sub(r"\1***", line)
