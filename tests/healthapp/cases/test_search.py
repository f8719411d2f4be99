import pytest
from django.core.exceptions import ValidationError

from healthapp.cases import cases, catalogue
from healthapp.cases.logbooks import import_logbook, withdraw_logbook
from healthapp.cases.search import search
from healthapp.cases.spreadsheet import import_cases
from tests.fixtures.cases import CASE_SHEET

LOG = """WO,Discrepancy,Corrective action
1,L/H MAG INOP,R&R MAG
2,Right magneto harness chafed,Wrapped it
3,Cylinder 2 intake gasket leaks,Changed the gasket
4,Cylinder 2 intake gasket leaks.,Changed the gasket
5,CHT high in the climb,Bent a baffle back
6,Tyre worn,Fitted a tyre; looked at the intake gasket
7,Pushrod bent,Fitted a new one
"""


@pytest.fixture
def logbook(db):
    return import_logbook(None, "log.csv", LOG.encode())


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("left magneto inoperative", "1"),
        ("r/h mag", "2"),
        ("chaffing harnes", "2"),
        ("intk gskt lkg", "3"),
        ("leeking gaskit", "3"),
        ("cylnder head tempreature", "5"),
        ("push rod", "7"),
    ],
)
def test_abbreviations_and_misspellings_are_understood(logbook, words, first):
    assert search(words)[0].entry.reference == first


def test_repeats_are_folded_and_the_problem_counts_above_the_action(logbook, analyst):
    answer = analyst.api.get("/api/v1/search/?q=intake gaskit zebra").json()
    entries = [hit["entry"] for hit in answer["results"]]
    assert [(each["reference"], each["times"]) for each in entries] == [("3", 2), ("6", 1)]
    assert (answer["corrected"], answer["unmatched"]) == ({"gaskit": "gasket"}, ["zebra"])


@pytest.mark.parametrize("words", ["", "the", "%_' OR 1=1 --", "发动机", "x" * 5000])
def test_words_that_match_nothing_find_nothing(logbook, words):
    assert not search(words)


def test_the_index_follows_every_change(case_base, logbook):
    case = case_base[0]
    assert search("alternator brkt")[0].case == case
    assert not search("alternator", "logbooks")
    cases.change_case(None, case, description="Starter lug cracked")
    assert not search("alternator")
    catalogue.change_entry(None, case.mode, name="Flutter")
    assert len(search("flutter")) == 2
    cases.retire_case(None, case)
    assert not search("starter")
    withdraw_logbook(None, logbook)
    assert not search("magneto")


def test_many_cases_are_indexed_by_a_job(run_jobs, monkeypatch):
    monkeypatch.setattr("healthapp.cases.search.AT_ONCE", 3)
    import_cases(None, "cases.csv", CASE_SHEET.encode())
    assert not search("fatigue overload")
    run_jobs()
    assert len(search("fatigue overload")) == 4


def test_a_longer_export_adds_only_its_new_entries(logbook):
    longer = import_logbook(None, "log.csv", f"{LOG}8,Door rattles,Adjusted\n".encode())
    assert (longer.entry_count, longer.skipped) == (1, 7)
    with pytest.raises(ValidationError, match="here already"):
        import_logbook(None, "log.csv", LOG.encode())
    with pytest.raises(ValidationError, match="No column holds the action"):
        import_logbook(None, "log.csv", b"Problem,Cost\nLeak,5\n")


def test_the_public_logbook_imports_as_it_is(db, real_data):
    content = (real_data / "cases" / "logbook.csv").read_bytes()
    assert import_logbook(None, "logbook.csv", content).entry_count == 6169
    assert all("COMP" in hit.entry.problem for hit in search("low compresion")[:10])


@pytest.mark.parametrize(
    ("words", "first"), [("firing", "2"), ("fire", "1"), ("fires", "1"), ("tyre", "3")]
)
def test_the_word_itself_or_its_plural_beats_another_ending(db, words, first):
    problems = ["Engine fire", "Left plug not firing", "Tyres worn", "Nose tyre worn flat"]
    rows = [f"{number},{problem},Fixed" for number, problem in enumerate(problems, 1)]
    import_logbook(None, "log.csv", "\n".join(["WO,Problem,Action", *rows]).encode())
    hits = search(words)
    assert (hits[0].entry.reference, len(hits)) == (first, 2)
