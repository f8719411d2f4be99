"""Chooses the rows that training never sees."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from healthapp.learning.checks import MOST_GRADES
from healthapp.learning.data import Data, Mask

# With fewer labelled rows, a held-out share is too small to score on and too large to do without.
ENOUGH_TO_HOLD_OUT = 60
TOO_FEW = "There are too few labelled rows to hold any out, so it learned from all of them."


def hold_out(
    data: Data, share: float, seed: int, seen_before: Collection[int] = (), noun: str = "components"
) -> Data:
    """Holds out whole components, and some of each grade where two or more have it.

    `seen_before` are those that the approved version was trained on. They are held out last, so
    that both versions can be scored on the same rows.
    """
    if not share or not data.labelled.any():
        why = "Nothing was held out." if data.labelled.any() else "No row has a label."
        return replace(data, split=why)
    labels = data.labels if len(set(data.labels)) <= MOST_GRADES + 1 else np.full(len(data), "")
    grades_of: dict[int, set[str]] = defaultdict(set)
    for group, label in zip(
        *(a[data.labelled].tolist() for a in (data.groups, labels)), strict=True
    ):
        grades_of[group].add(label)
    if chosen := _components(grades_of, share, seed, seen_before):
        return replace(
            data,
            held_out=np.isin(data.groups, chosen),
            split=f"Scored on {len(chosen):,} of the {len(grades_of):,} {noun} with labels, "
            "which training never saw.",
        )
    return replace(
        data,
        held_out=_later_rows(labels, data.labelled, share),
        split="There are too few components to hold one out, so the score comes from the latest "
        f"{share:.0%} of the rows of each grade. Training saw the same components, so expect "
        "worse on others.",
    )


def folds(data: Data, count: int) -> list[Mask]:
    """Whole components, where each grade is on two or more. Otherwise single labelled rows.

    A fold is left out where the other rows would have only one grade.
    """
    labelled = data.labels != ""
    grades = np.unique(data.labels[labelled])
    holders = [np.unique(data.groups[data.labels == grade]) for grade in grades]
    units = data.groups if min(map(len, holders)) > 1 else np.arange(len(data))
    in_turn = dict.fromkeys(np.concatenate([units[data.labels == grade] for grade in grades]))
    dealt = [np.isin(units, list(in_turn)[fold::count]) for fold in range(min(count, len(in_turn)))]
    return [fold for fold in dealt if len(np.unique(data.labels[labelled & ~fold])) > 1]


def _components(
    grades_of: dict[int, set[str]], share: float, seed: int, seen_before: Collection[int]
) -> list[int]:
    holders = Counter(grade for grades in grades_of.values() for grade in grades)
    by_rarest_grade = defaultdict(list)
    for group, grades in grades_of.items():
        by_rarest_grade[min(grades, key=lambda grade: (holders[grade], grade))].append(group)

    def turn(group: int) -> tuple[bool, bytes]:
        # A hash, not a shuffle: new components must not change the turn of the old ones.
        return group in seen_before, hashlib.sha256(f"{seed}/{group}".encode()).digest()

    chosen = []
    for groups in by_rarest_grade.values():
        count = min(max(round(share * len(groups)), 1), len(groups) - 1)
        chosen += sorted(groups, key=turn)[:count]
    return chosen


def _later_rows(labels: np.ndarray, labelled: Mask, share: float) -> Mask:
    held = np.zeros(len(labels), dtype=bool)
    for grade in np.unique(labels[labelled]):
        rows = np.flatnonzero(labelled & (labels == grade))
        held[rows[len(rows) - int(share * len(rows)) :]] = True
    return held
