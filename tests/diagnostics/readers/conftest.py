import pytest

from diagnostics.readers.files import read_file
from diagnostics.readers.results import Question


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads text or bytes as a file. With `accept`, a proposed mapping is accepted as it is."""
    path = tmp_path_factory.mktemp("readers") / "upload"

    def read(content, name="log.csv", accept=False, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            return read_file(path, name, **options)
        except Question as question:
            if not accept or question.proposal is None:
                raise
            return read_file(path, name, **options | {"answers": {"mapping": question.proposal}})

    return read


@pytest.fixture
def ask(read):
    """The question that a file raises."""

    def ask(content, **options):
        with pytest.raises(Question) as raised:
            read(content, **options)
        return raised.value

    return ask
