"""Values that get as far as the database before they are refused. They are the sender's fault."""

from django.db import DataError


def why_unstorable(error: Exception) -> str:
    """The cause, or "" for any other error."""
    if isinstance(error, OverflowError | DataError):
        return "A value is out of range."
    if isinstance(error, ValueError) and "NUL" in str(error):  # from PostgreSQL's driver
        return "Text may not hold a NUL character."
    return ""
