"""The limits on what is read. docs/formats.md states them."""

MEGABYTE = 1 << 20

FILE_BYTES = 1024 * MEGABYTE
LINE_BYTES = MEGABYTE // 8
COLUMNS = 4_000
ROWS = 10_000_000
VALUES = 120_000_000  # rows times the columns that are used
SESSIONS = 10_000

TREND_ROWS = 500_000
TREND_VALUES = 10_000_000
CATEGORIES = 1_000

RECORDS_BYTES = 32 * MEGABYTE
WORKBOOK_UNPACKED_BYTES = 256 * MEGABYTE
WORKBOOK_CELLS = 5_000_000

ARCHIVE_FILES = 20_000
ARCHIVE_UNPACKED_BYTES = 32 * 1024 * MEGABYTE
ARCHIVE_RATIO = 200  # unpacked size to packed; logs reach about 20
ARCHIVE_DEPTH = 3


def in_words(size: int) -> str:
    """Such as "32 MB"."""
    megabytes = size / MEGABYTE
    return f"{megabytes / 1024:.3g} GB" if megabytes >= 1024 else f"{megabytes:.4g} MB"
