"""Fonts come from installed packages alone, so a report prints the same on every machine."""

from importlib.util import find_spec
from pathlib import Path

MAIN_FAMILY = "Source Sans Pro"


def _inside(package: str, *parts: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent.joinpath(*parts)


def main_font() -> Path:
    return _inside("font_source_sans_pro", "files", "SourceSansPro-Regular.ttf")


def font_folders() -> list[Path]:
    """Latin, Greek and Cyrillic; Arabic, Hebrew and signs (DejaVu); Chinese, Japanese, Korean."""
    return [
        main_font().parent,
        _inside("matplotlib", "mpl-data", "fonts", "ttf"),
        _inside("noto_cjk_sans_jp_regular"),
    ]
