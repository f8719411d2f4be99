"""The paper's equations, written out one by one."""

import numpy as np


def combine_recursively(beliefs, weights, reliabilities):
    """Equations 4 to 7, over sets of grades. Returns each grade's belief, then the whole set's."""
    grades = len(beliefs[0])
    sets = [frozenset([grade]) for grade in range(grades)] + [frozenset(range(grades + 1))]
    masses, residue = dict.fromkeys(sets, 0.0), 1.0
    for row, weight, reliability in zip(beliefs, weights, reliabilities, strict=True):
        piece = dict(zip(sets, weight * np.append(row, 1 - sum(row)), strict=True))
        masses = {
            each: (1 - reliability) * masses[each]
            + residue * piece[each]
            + sum(masses[b] * piece[c] for b in sets for c in sets if b & c == each)
            for each in sets
        }
        residue *= 1 - reliability
    return np.array(list(masses.values())) / sum(masses.values())


def similarities(value, referential):
    """Equation 9."""
    return np.array([np.interp(value, referential, one) for one in np.eye(len(referential))])


def evidence_table(values, labels, referential):
    """Equations 10 and 11."""
    sums = np.zeros((len(referential), labels.max() + 1))
    for value, label in zip(values, labels, strict=True):
        if not np.isnan(value):
            sums[:, label] += similarities(value, referential)
    likelihoods = sums / sums.sum(axis=0)
    return likelihoods / likelihoods.sum(axis=1, keepdims=True)


def classify(model, row):
    """Equations 13 to 16."""
    pieces = []
    for attribute in np.flatnonzero(~np.isnan(row)):
        degrees = similarities(row[attribute], model.referential_values_[attribute])
        weight = degrees @ model.weights_[attribute]
        if weight > 0:
            beliefs = degrees @ model.evidence_[attribute]
            pieces.append((beliefs, weight, model.reliabilities_[attribute]))
    return combine_recursively(*zip(*pieces, strict=True))[:-1]
