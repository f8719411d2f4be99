"""Fonts come from installed packages alone, so a report prints the same on every machine."""

from pathlib import Path

from healthapp.folders import package_folder

MAIN_FAMILY = "Source Sans Pro"


def main_font() -> Path:
    return package_folder("font_source_sans_pro") / "files" / "SourceSansPro-Regular.ttf"


def font_folders() -> list[Path]:
    """Latin, Greek and Cyrillic; Arabic, Hebrew and signs (DejaVu); Chinese, Japanese, Korean."""
    return [
        main_font().parent,
        package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf",
        package_folder("noto_cjk_sans_jp_regular"),
    ]
