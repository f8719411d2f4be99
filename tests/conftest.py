import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent

pytest_plugins = [
    f"tests.fixtures.{path.stem}" for path in sorted(ROOT.glob("tests/fixtures/[!_]*.py"))
]

pytest.register_assert_rewrite(*pytest_plugins)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def lacking(what):
    """Skips a test that lacks something real, except in CI, which must have everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI lacks {what}")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("AEROVITALS_REAL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        lacking("the real data: set AEROVITALS_REAL_DATA to its folder")
    return folder
