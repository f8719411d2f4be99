"""Search by words on the MaintNet logbook. Relevance is model-labelled: see the queries' file."""

import re
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import DATA, Result, best_time, print_table
from benchmarks.store import temporary_store

QUERIES = tomllib.loads(Path(__file__).with_name("logbook_queries.toml").read_text())["queries"]
TOP = 10
Finder = Callable[[str], list[str]]


def relevant_to(query: dict[str, Any], problems: list[str]) -> list[str]:
    return [p for p in problems if all(re.search(each, p) for each in query["all"])]


def precision(find: Finder, problems: list[str]) -> str:
    """The share of the first ten that is relevant, or of as many as the logbook has."""
    by_style: dict[str, list[float]] = {}
    for query in QUERIES:
        if not (relevant := relevant_to(query, problems)):
            continue
        right = sum(problem in relevant for problem in find(query["text"]))
        by_style.setdefault(query["style"], []).append(right / min(TOP, len(relevant)))
    styles = ", ".join(f"{style} {np.mean(shares):.0%}" for style, shares in by_style.items())
    return f"{np.concatenate(list(by_style.values())).mean():.0%} ({styles})"


def tf_idf(problems: list[str], **settings: Any) -> Finder:
    vectorizer = TfidfVectorizer(**settings)
    vectors = vectorizer.fit_transform(problems)

    def find(text: str) -> list[str]:
        scores = (vectors @ vectorizer.transform([text]).T).toarray().ravel()
        return [problems[place] for place in np.argsort(-scores, kind="stable")[:TOP]]

    return find


def run() -> list[Result]:
    temporary_store()
    from healthapp.cases.logbooks import import_logbook
    from healthapp.cases.search import search

    def find(text: str) -> list[str]:
        return [hit.entry.problem for hit in search(text)[:TOP]]

    started = time.perf_counter()
    logbook = import_logbook(None, "logbook.csv", (DATA / "cases" / "logbook.csv").read_bytes())
    imported = time.perf_counter()
    find(QUERIES[0]["text"])
    first = time.perf_counter() - imported
    slowest = max(best_time(partial(find, query["text"]), 1) for query in QUERIES)
    problems = list(logbook.entries.exclude(times=0).values_list("problem", flat=True))
    answerable = sum(bool(relevant_to(query, problems)) for query in QUERIES)
    letters = tf_idf(problems, analyzer="char_wb", ngram_range=(3, 5))
    return [
        Result(f"Importing a logbook of {logbook.entry_count:,}", f"{imported - started:.1f} s"),
        Result(
            "A search of it",
            f"{first * 1e3:.0f} ms the first time; then {slowest * 1e3:.0f} ms at most",
            target="200 ms",
            met=max(first, slowest) < 0.2,
        ),
        Result(
            f"Relevant among the first {TOP}, model-labelled, on the {answerable} of "
            f"{len(QUERIES)} queries set aside that have an answer",
            precision(find, problems),
            f"TF-IDF of words: {precision(tf_idf(problems), problems)}; "
            f"of letter groups: {precision(letters, problems)}",
        ),
    ]


if __name__ == "__main__":
    print_table(run())
