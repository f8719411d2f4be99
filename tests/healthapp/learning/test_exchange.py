import io
import zipfile

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from healthapp.fleet.models import Parameter
from healthapp.learning import archive, versions
from healthapp.learning.exchange import export_version, import_version


@pytest.fixture
def version(rig, done, trained):
    rig.fleet()
    done(versions.edit(None, model := rig.model(), {}))
    return trained(model)


def test_a_version_comes_back_the_same(rig, version, done):
    copy = done(import_version(None, io.BytesIO(export_version(version)), rig.type))
    assert (copy.model, copy.number, copy.origin) == (version.model, 3, "imported")
    assert (copy.details, copy.settings) == (version.details, version.settings)
    assert copy.scores["confusion"] == version.scores["confusion"]
    assert not copy.is_approved


def pickled():
    buffer = io.BytesIO(archive.pack({}))
    with zipfile.ZipFile(buffer, "a") as packed, packed.open("state.npy", "w") as member:
        np.save(member, np.array([object()]))
    return buffer.getvalue()


def test_files_that_cannot_be_used_are_refused(rig, version, monkeypatch):
    def refusal(content):
        with pytest.raises(ValidationError) as error:
            import_version(None, io.BytesIO(content), rig.type)
        return error.value.message_dict["file"][0]

    content = export_version(version)
    for damaged in (b"", b"a,b\n1,2", content[:500], pickled()):
        assert "not a model exported from AeroVitals" in refusal(damaged)
    assert "a part is missing" in refusal(archive.pack({"kind": "belief_rules"}))
    assert "no kind of model" in refusal(archive.pack(archive.unpack(content) | {"kind": "new"}))
    Parameter.objects.filter(name="heat").update(unit="degC")
    assert "takes Heat in degF" in refusal(content)
    for limit, message in (
        ("FORMAT", "has format 1"),
        ("MOST_UNPACKED_BYTES", "too large"),
        ("MOST_BYTES", "may have"),
    ):
        monkeypatch.setattr(archive, limit, 2)
        assert message in refusal(content)


def test_a_state_that_does_not_fit_its_rows_never_becomes_ready(rig, version, done):
    state = archive.state_of(version) | {"grades": ["good", "worn", "gone"]}
    content = archive.pack(archive.unpack(export_version(version)) | {"state": archive.pack(state)})
    copy = done(import_version(None, io.BytesIO(content), rig.type))
    assert copy.state == "failed"
    assert "damaged" in copy.message
