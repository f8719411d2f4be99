from healthapp.cases import catalogue
from healthapp.cases.cases import change_case, confirm_cases, confirmed
from healthapp.cases.matrix import Matrix
from healthapp.cases.models import Feature


def first_case():
    matrix = Matrix.of(confirmed())
    return {each.name: value for each, value in zip(matrix.features, matrix.values[0], strict=True)}


def test_cases_that_were_decoded_follow_changes_to_them_and_to_the_catalogue(case_base):
    assert (first_case()["Beach marks"], first_case()["Necking"]) == (1, -1)
    metal = catalogue.add_entry(None, Feature, name="Metal", form="category", categories=["a", "b"])
    assert "Metal" not in first_case()
    change_case(None, case_base[0], features={"Necking": True, "Metal": "b"})
    confirm_cases(None, case_base[:1])
    assert (first_case()["Necking"], first_case()["Metal"]) == (1, 1)
    catalogue.change_entry(None, metal, categories=["b", "a"])
    assert first_case()["Metal"] == 0
