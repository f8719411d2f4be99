"""Search by words, as mechanics write them: abbreviated, misspelled and cut short.

An index holds words as they were written. What they mean is worked out at each search, so a new
abbreviation needs no new index.
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from Stemmer import Stemmer

# The records that hold one word, and how much each is about it.
POSTING = np.dtype([("record", "<i8"), ("weight", "<f4")])
Postings = NDArray[np.void]

LONGEST_WORD = 30
MOST_WORDS = 20
# Single letters joined by a sign, as in R/H and R&R, are one word.
_WORD = re.compile(r"(?<![^\W_])[a-z][/&][a-z](?![^\W_])|[^\W\d_]+|\d+")
_ACTION_WEIGHT = 0.3
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 1.2, 0.5, 7  # of BM25
_MISSPELLED_WEIGHT = 0.8
_OTHER_ENDING_WEIGHT = 0.7  # "fire" need not mean "firing". A plural is the same word.
_RARER = 10  # a misspelling is at least this many times rarer than its word
_LEAST_COVERED = 0.5


@dataclass(frozen=True)
class Matches:
    records: list[int]  # best first
    scores: list[float]
    corrected: dict[str, str]  # as typed: as understood
    unmatched: list[str]


@cache
def _language() -> tuple[frozenset[str], dict[str, list[str]]]:
    """The words to ignore, and the full words for each short form."""
    table = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    full_words = {
        short: full.split() for full, shorts in table["forms"].items() for short in shorts.split()
    }
    return frozenset(table["ignored"].split()), full_words


def words_in(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = re.sub("[\u0300-\u036f'’]", "", letters)
    return [word[:LONGEST_WORD] for word in _WORD.findall(plain) if word not in _language()[0]]


def index(records: Iterable[tuple[int, str, str]]) -> dict[str, Postings]:
    """The postings of each word, from each record's number, problem and action."""
    postings = defaultdict(list)
    for record, problem, action in records:
        words = words_in(problem)
        counts: dict[str, float] = dict.fromkeys(words_in(action), _ACTION_WEIGHT)
        for word, times in Counter(words).items():
            counts[word] = counts.get(word, 0) + times
        damping = _SATURATION * (1 + _LENGTH_EFFECT * (len(words) / _USUAL_LENGTH - 1))
        for word, count in counts.items():
            postings[word].append((record, count * (_SATURATION + 1) / (count + damping)))
    return {word: np.array(pairs, dtype=POSTING) for word, pairs in postings.items()}


class Vocabulary:
    """The words of an index, with the number of records that hold each."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._stem = Stemmer("english").stemWord
        self._counts, self._words = counts, sorted(counts)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for word in self._words:
            for stem in self._stems(word):
                self._spellings[stem].append(word)

    def meanings(self, typed: str) -> tuple[str, list[dict[str, float]]]:
        """The word as understood and, for each of its full words, what may stand for it."""
        word = self._corrected(typed)
        full_words = _language()[1].get(word, [word])
        return word, [self._stand_ins(full, typed) for full in full_words]

    def _stems(self, word: str) -> list[str]:
        return [self._stem(full) for full in _language()[1].get(word, [word])]

    def _uses(self, word: str) -> int:
        spellings = (self._spellings.get(stem, ()) for stem in self._stems(word))
        return min(sum(self._counts[each] for each in words) for words in spellings)

    def _near(self, word: str, among: Collection[str]) -> list[tuple[str, int]]:
        if len(word) < 4 or not word.isalpha():
            return []
        edits = 1 if len(word) < 7 else 2
        near = process.extract(word, among, scorer=OSA.distance, score_cutoff=edits, limit=None)
        return [(other, int(edits)) for other, edits, _ in near if other[0] == word[0]]

    def _corrected(self, typed: str) -> str:
        if typed in _language()[1] or typed in _full_words():
            return typed
        near = self._near(typed, sorted({*self._words, *_full_words()}))
        if len(typed) >= 4 and typed.isalpha() and not self._uses(typed):
            near += [(word, 2) for word in self._words if word.startswith(typed)]
        least = max(_RARER * self._uses(typed), 1)
        likelier = [
            (edits, -uses, word) for word, edits in near if (uses := self._uses(word)) >= least
        ]
        return min(likelier)[2] if likelier else typed

    def _stand_ins(self, word: str, typed: str) -> dict[str, float]:
        kin = {
            each: 1.0 if _is_same_word(each, word) else _OTHER_ENDING_WEIGHT
            for each in self._spellings.get(self._stem(word), [])
        }
        strays = {word[:end]: 1.0 for end in range(4, len(word)) if word[:end] in self._counts}
        for each, weight in ({word: 1.0} | kin).items():
            for other, _ in self._near(each, self._words):
                strays[other] = max(weight, strays.get(other, 0))
        most = max(self._uses(word) / _RARER, 1)
        misspelled = {
            other: strays[other] * _MISSPELLED_WEIGHT
            for other in strays.keys() - _language()[1].keys() - _full_words()
            if self._uses(other) <= most
        }
        return misspelled | kin | ({typed: 1.0} if typed in self._counts else {})


def _is_same_word(written: str, word: str) -> bool:
    full_words = _language()[1].get(written, [written])
    return any(full.removesuffix("s") == word.removesuffix("s") for full in full_words)


@cache
def _full_words() -> frozenset[str]:
    return frozenset(word for words in _language()[1].values() for word in words)


def search(
    text: str,
    vocabulary: Vocabulary,
    postings_of: Callable[[set[str]], Mapping[str, Postings]],
    record_count: int,
    every_word: bool = False,
) -> Matches:
    """BM25, favouring the records that have more of the words."""
    meanings, corrected, unmatched = [], {}, []
    for typed in list(dict.fromkeys(words_in(text)))[:MOST_WORDS]:
        word, stand_ins = vocabulary.meanings(typed)
        meanings += [each for each in stand_ins if each and each not in meanings]
        if not any(stand_ins):
            unmatched.append(typed)
        elif word != typed:
            corrected[typed] = word
    if not meanings or (every_word and unmatched):
        return Matches([], [], corrected, unmatched)
    postings = postings_of({word for each in meanings for word in each})
    found = [_best_of_each_record(each, postings) for each in meanings]
    sizes = np.array([len(each) for each in found])
    rarities = np.log1p((np.maximum(record_count - sizes, 0) + 0.5) / (sizes + 0.5))
    joined, rarity = np.concatenate(found), np.repeat(rarities, sizes)
    records, places = np.unique(joined["record"], return_inverse=True)
    covered = np.bincount(places, rarity) / rarities.sum()
    scores = np.bincount(places, rarity * joined["weight"]) * covered
    order = np.argsort(-scores.round(6), kind="stable")
    least = 1 - 1e-9 if every_word else _LEAST_COVERED * covered.max(initial=0)
    order = order[covered[order] >= least]
    return Matches(records[order].tolist(), scores[order].tolist(), corrected, unmatched)


def _best_of_each_record(
    stand_ins: Mapping[str, float], postings: Mapping[str, Postings]
) -> Postings:
    parts = [postings.get(word, np.empty(0, POSTING)) for word in stand_ins]
    joined = np.concatenate(parts)
    joined["weight"] *= np.repeat(list(stand_ins.values()), list(map(len, parts)))
    joined = joined[np.argsort(-joined["weight"])]
    return joined[np.unique(joined["record"], return_index=True)[1]]
