"""The manual's pages, taken apart."""

import re
from functools import cache

from markdown_it import MarkdownIt

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
# The first line of an example that is a new file of the project.
NEW_FILE = re.compile(r"# (\S+\.py)\n")


def name_of(page):
    return str(page.relative_to(ROOT))


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def code_spans(page):
    return [token.content for token in inline(page) if token.type == "code_inline"]


def blocks(page, language):
    return [token.content for token in tokens(page) if token.info == language]


def examples(language):
    return [(page, block) for page in PAGES for block in blocks(page, language)]


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    titles = [
        parsed[at + 1].content for at, each in enumerate(parsed) if each.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
