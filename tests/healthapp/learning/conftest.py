import numpy as np
import pytest

from healthapp.learning import versions
from healthapp.learning.data import Answers
from healthapp.learning.kind import Kind, kinds


class Threshold(Kind):
    """The least that a kind must be: worn above the middle between the two grades' mean heat."""

    name = title = method = summary = "threshold"

    def fit(self, data, version, progress, part):
        progress(0.5)
        bad = np.isin(data.labels, version.attention)
        grades = [str(data.labels[~bad][0]), str(data.labels[bad][0])]
        edge = (data.values[bad, 0].mean() + data.values[~bad, 0].mean()) / 2
        return {"edge": np.array([edge]), "grades": grades, "groups": data.groups}

    def load(self, state):
        return state

    def answer(self, fitted, data):
        worn = np.where(data.values[:, 0] > fitted["edge"], 0.9, 0.1)
        return Answers(fitted["grades"], np.column_stack([1 - worn, worn]))


class Countdown(Kind):
    """The mean life of the failed runs, less the rows so far."""

    name = title = method = summary = "countdown"
    label_sources = ("failures",)
    predicts_life = True

    def fit(self, data, version, progress, part):
        return {"life": float(np.mean([len(history) for history in data.histories()]))}

    def load(self, state):
        return state["life"]

    def answer(self, fitted, data):
        left = np.concatenate([fitted - 1 - np.arange(len(each)) for each in data.histories()])
        return Answers.numbers(left, np.column_stack([left - 2, left + 2]))

    def headline(self, fitted, verdict):
        return f"{verdict.value:.0f} cycles left"


@pytest.fixture(autouse=True)
def plain_kinds(monkeypatch):
    for kind in (Threshold(), Countdown()):
        monkeypatch.setitem(kinds(), kind.name, kind)


@pytest.fixture
def done(run_jobs):
    def finished(version):
        run_jobs()
        return type(version).objects.get(pk=version.pk)

    return finished


@pytest.fixture
def trained(done):
    return lambda model, **options: done(versions.train(None, model, **options))
