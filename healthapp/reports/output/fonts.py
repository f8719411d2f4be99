"""The PDF's fonts: those that come with the product, and the system's for any other script."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from healthapp.folders import package_folder

MAIN_FAMILY = "Source Sans Pro"
# Latin, Greek and Cyrillic; Arabic, Hebrew and signs; Chinese, Japanese and Korean.
OWN_FAMILIES = (MAIN_FAMILY, "DejaVu Sans", "Noto Sans CJK JP")
_ONLY_BOXES = "Last Resort"  # it claims every character


def main_font() -> Path:
    return package_folder("font_source_sans_pro") / "files" / "SourceSansPro-Regular.ttf"


@cache
def all_fonts() -> Any:
    import typst

    folders = [
        main_font().parent,
        package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf",
        package_folder("noto_cjk_sans_jp_regular"),
    ]
    return typst.Fonts(include_embedded_fonts=False, font_paths=[str(each) for each in folders])


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The families that it takes to print the text, and the characters that none of them has."""
    from fontTools.ttLib import TTFont

    families = [MAIN_FAMILY]
    # Controls, direction marks and variation selectors are not drawn.
    missing = {
        each
        for each in set(text)
        if unicodedata.category(each) not in ("Cc", "Cf", "Zl", "Zp")
        and not unicodedata.name(each, "").startswith("VARIATION SELECTOR")
    }
    for font in _one_of_each_family():
        with TTFont(font.path, fontNumber=font.index, lazy=True) as opened:
            drawn = opened.getBestCmap() or {}
        if found := {each for each in missing if ord(each) in drawn}:
            families.append(font.family)
            missing -= found
        if not missing:
            break
    return list(dict.fromkeys(families)), missing


def _one_of_each_family() -> Iterator[Any]:
    """Our own first, then the plainest."""
    fonts = sorted(
        all_fonts().fonts(), key=lambda font: (font.style != "normal", abs(font.weight - 400))
    )
    regular = {font.family: font for font in reversed(fonts) if font.path}
    others = sorted(regular.keys() - OWN_FAMILIES, key=lambda name: ("Sans" not in name, name))
    return (regular[name] for name in (*OWN_FAMILIES, *others) if _ONLY_BOXES not in name)
