import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from healthapp.cases import catalogue
from healthapp.cases.models import Case, Feature
from healthapp.cases.spreadsheet import import_cases

SHEET = """Class;Description;Necking;Crack length (in);Alloy
Corrosion;=1+1;Y;0,5;steel
corrosion;;no;;Brass
Rot;Soft\0;?;2;STEEL.
"""


def by_name():
    names = catalogue.features_by_id()
    return [
        {names[pk].name: value for pk, value in case.features.items()}
        for case in Case.objects.order_by("id")
    ]


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_ticks_numbers_and_categories_come_back_from_an_export(analyst, extension):
    done = import_cases(None, "cases.csv", SHEET.encode(), add_unknown=True)
    assert by_name() == [
        {"Necking": True, "Crack length": 0.5, "Alloy": "steel"},
        {"Necking": False, "Alloy": "Brass"},
        {"Crack length": 2, "Alloy": "steel"},
    ]
    assert Case.objects.first().description == "Soft"
    assert "only one case: Rot" in done.notes[0]
    exported = analyst.api.get(f"/api/v1/cases/export/?as={extension}").getvalue()
    again = import_cases(None, f"cases.{extension}", exported)
    assert (again.added, again.skipped) == (0, 3)
    import_cases(None, "more.csv", b"Mode,Crack length (mm)\nRot,25.4\n")
    assert by_name()[-1] == {"Crack length": pytest.approx(1)}


@pytest.mark.parametrize(("other", "expected"), [("-1", {}), ("1", {"Necking": False})])
def test_zero_is_unknown_only_beside_minus_one(db, other, expected):
    import_cases(None, "cases.csv", f"Mode,Necking\nCorrosion,0\nCorrosion,{other}\n".encode())
    assert by_name()[0] == expected


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Mode,Beech marks\nCorrosion,yes", "“Beech marks” is not a feature .* “Beach marks”"),
        ("Mode,Necking\nCorosion,yes", "Line 2: “Corosion” is not a failure mode .* “Corrosion”"),
        ("Mode,Necking\nCorrosion,maybe", "Line 2, Necking: “maybe” is not one of"),
        ("Mode,Necking,NECKING,Cause\nCorrosion,y,n,Salt", "Two columns hold"),
        ("Result,Necking\nCorrosion,yes", "No column holds the failure mode"),
        ("Mode,Component type\nCorrosion,Wing", "no component type “Wing”"),
    ],
)
def test_a_bad_sheet_names_the_cause_and_imports_nothing(db, sheet, message):
    with pytest.raises(ValidationError, match=message):
        import_cases(None, "cases.csv", sheet.encode())
    assert not Case.objects.exists()


def test_a_refused_import_adds_nothing_to_the_catalogue(db):
    with pytest.raises(ValidationError, match="Wing"):
        import_cases(None, "a.csv", b"Mode,Component type,New\nRot,Wing,y", add_unknown=True)
    assert not Feature.objects.filter(name="New").exists()


def test_an_analyst_imports_and_only_a_manager_confirms(analyst, manager):
    def body():
        file = SimpleUploadedFile("cases.csv", SHEET.encode())
        return {"file": file, "add_unknown": True, "confirm": True}

    assert analyst.api.post("/api/v1/cases/import/", body(), format="multipart").status_code == 403
    analyst.pages.post("/cases/import/", body())
    waiting = Case.objects.filter(confirmed_at=None)
    assert waiting.count() == 3
    manager.pages.post("/cases/confirm/", {"cases": [case.pk for case in waiting[:2]]})
    assert waiting.count() == 1


@pytest.mark.parametrize(("name", "rows", "features"), [("soybean", 683, 35), ("vote", 435, 16)])
def test_public_case_bases_import_as_they_are(db, real_data, name, rows, features):
    content = (real_data / "cases" / f"{name}.csv").read_bytes()
    assert import_cases(None, f"{name}.csv", content, add_unknown=True).added == rows
    assert Feature.objects.filter(model_written=False).count() == features
