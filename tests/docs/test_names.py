"""Whatever the manual names must exist."""

import re
from importlib.util import find_spec
from itertools import pairwise

import pytest
from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

import diagnostics
from healthapp.commands.main import USAGE
from tests.conftest import ROOT
from tests.docs import manual

each_page = pytest.mark.parametrize("page", manual.PAGES, ids=manual.name_of)
METHOD = r"GET|POST|PUT|PATCH|DELETE"
# For pip, uv, Docker, pytest and the benchmarks.
OTHER_PROGRAMS_OPTIONS = {"--upgrade", "--upgrade-package", "--full"}


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in manual.inline(page))
    for target in filter(None, targets):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_resolve(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in manual.anchors(path), f"{path.name}#{anchor}"


def test_the_readme_links_to_every_page():
    readme, *others = manual.PAGES
    assert set(others) <= {path for path, _ in links(readme)}


def options_of(command):
    parser = load_command_class(get_commands()[command], command).create_parser("", command)
    return set(re.findall(r"--[\w-]+", parser.format_help()))


@pytest.fixture(scope="module")
def commands():
    own = [name for name, app in get_commands().items() if app == "healthapp.commands"]
    return {name: options_of(name) for name in [*own, "check"]}


@each_page
def test_commands_and_options_exist(page, commands):
    spans = manual.code_spans(page)
    for line in [*spans, *"".join(manual.blocks(page, "sh")).splitlines()]:
        called = re.search(r"(?:manage\.py|(?<![\w/-])aerovitals) ([a-z]+)([^#]*)", line)
        if called and called[1] != "test":
            assert set(re.findall(r"--[\w-]+", called[2])) <= commands[called[1]], line
    known = OTHER_PROGRAMS_OPTIONS.union(*commands.values())
    for span in spans:
        first = span.split()[0]
        if first in commands or first.startswith("--"):
            assert set(re.findall(r"--[\w-]+", span)) <= commands.get(first, known), span


def test_every_command_is_documented():
    documented = {span.split()[0] for span in manual.code_spans(ROOT / "docs/operations.md")}
    assert set(re.findall(r"^  ([a-z]+) ", USAGE, re.M)) <= documented


def without_ids(path):
    return re.sub(r"\{\w+\}|(?<=/)\d+(?=/)", "{}", path)


@pytest.fixture(scope="module")
def calls():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    listed = {(method.upper(), without_ids(path)) for path in paths for method in paths[path]}
    return listed | {("GET", path) for path in ("/api/v1/", "/api/docs/", "/api/schema/")}


@each_page
def test_api_calls_and_files_exist(page, calls):
    for span in manual.code_spans(page):
        if call := re.fullmatch(rf"(?:({METHOD}) )?([\w/{{}}-]+/)(\?.*)?", span):
            # In a list, a call may be shortened to its last parts.
            ending = "/" + without_ids(call[2]).lstrip("/")
            methods = {method for method, path in calls if path.endswith(ending)}
            is_folder = not call[1] and (ROOT / call[2]).is_dir()
            assert is_folder or (call[1] in methods if call[1] else methods), span
        elif re.fullmatch(r"(diagnostics|healthapp|tests|benchmarks)/[\w/.]+", span):
            assert (ROOT / span).exists()


@each_page
def test_settings_and_benchmarks_exist(page):
    """That the page of settings agrees with the code is tested with the settings."""
    text = page.read_text()
    settings = manual.code_spans(ROOT / "docs/settings.md")
    assert set(re.findall(r"AEROVITALS_\w+", text)) <= set(settings)
    for module in re.findall(r"-m (benchmarks\.\w+)", text):
        assert find_spec(module), module


@pytest.mark.parametrize("name", ["tutorial.md", "roles.md"])
def test_the_buttons_that_a_newcomer_is_sent_to_exist(name):
    files = [*ROOT.glob("templates/**/*.html"), *ROOT.glob("healthapp/**/*.py")]
    source = "".join(path.read_text() for path in files)
    for opening, text in pairwise(
        t for t in manual.inline(ROOT / "docs" / name) if t.content or t.tag
    ):
        if opening.type == "strong_open":
            assert re.search(rf"[\">]{re.escape(text.content)}[\"<]", source), text.content


def test_every_name_of_the_library_has_an_example():
    code = "".join(block for _, block in manual.examples("python"))
    assert [name for name in diagnostics.__all__ if f"{name}(" not in code] == []
