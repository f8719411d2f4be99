"""What a kind of model must provide, so that the one workflow can train, score and apply it.

A kind is a module in `learning.kinds`, or the `kinds` module of a later app, that sets `KIND`.
The web process loads them all, so a kind imports its method inside the functions that use it.
"""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django import forms
from django.apps import apps

from diagnostics.progress import Progress
from healthapp.accounts.rights import Right
from healthapp.learning import checks, gathering
from healthapp.learning.data import Answers, Data, Input
from healthapp.learning.models import LabelSource, Verdict, Version

# All that is needed to answer. Each value is JSON, a NumPy array without objects, or bytes.
State = dict[str, Any]


class Kind:
    """`fit`, `load` and `answer` are required. A ValueError's message goes to the user."""

    name: str
    title: str  # in a mechanic's words
    method: str  # as an analyst knows it
    summary: str  # when to choose it
    question = ""  # that is offered for a new model

    label_sources: Sequence[str] = (LabelSource.MARKS, LabelSource.COLUMN, LabelSource.FAILURES)
    settings_form: type[forms.Form] = forms.Form  # each field's `initial` is its default
    takes_categories = True
    takes_unlabelled = False  # `fit` is also given the rows without a label
    predicts_life = False  # whole histories in, and the life left after each row out
    cross_validates = False  # it fits quickly enough to score a small table by cross-validation
    weighs_doubt = False  # its own beliefs already allow for missing and far-out inputs
    written_by_hand = False  # the first version comes from `edit`, and training refines one
    reasons_in_a_finding = 2  # of the sentences from `explain`; its pages show them all
    edit_right: Right | None = None  # who may `edit`, if anyone

    def gather(self, version: Version) -> Data:
        """The rows to learn from and to score on."""
        return checks.fit_to_learn_from(gathering.labelled_data(version), version)

    def parts(self, version: Version) -> int:
        """How many jobs train at once. Each calls `fit`, and `join` puts their states together."""
        return 1

    def fit(self, data: Data, version: Version, progress: Progress, part: int) -> State:
        """Learns from the training rows, with `version.settings` and `version.seed`."""
        raise NotImplementedError

    def join(self, states: list[State]) -> State:
        return states[0]

    def load(self, state: State) -> Any:
        """The fitted model. The state may come from an imported file, so check its shapes."""
        raise NotImplementedError

    def answer(self, fitted: Any, data: Data) -> Answers:
        raise NotImplementedError

    def explain(self, fitted: Any, data: Data) -> list[list[str]]:
        """For each row, a few sentences that say why. `Input.say` words a value."""
        return [[] for _ in range(len(data))]

    def trace(self, fitted: Any, data: Data) -> dict[str, Any]:
        """JSON that shows the working for one row that a person tries."""
        return {}

    def headline(self, fitted: Any, verdict: Verdict) -> str:
        """A verdict in a few words."""
        belief = f"{verdict.grade} ({verdict.beliefs[verdict.grade]:.0%} belief)"
        return belief[:1].upper() + belief[1:]

    def details(self, fitted: Any, training: Data, held_out: Data) -> dict[str, Any]:
        """JSON for `learning/kinds/<name>.html` and the API: what the version has learned."""
        return {}

    def trusted_inputs(self, fitted: Any, inputs: list[Input]) -> list[Input]:
        """The inputs with the ranges that it knows. By default, those of the training rows."""
        return inputs

    def edit(self, version: Version, fitted: Any, changes: Any, training: Data | None) -> State:
        """The state after a person's changes, for the new `version`. Raises ValidationError.

        `fitted` and `training` are None for a kind that is `written_by_hand`.
        """
        raise NotImplementedError


@cache
def kinds() -> dict[str, Kind]:
    own = import_module("healthapp.learning.kinds")
    names = [module.name for module in pkgutil.iter_modules(own.__path__, f"{own.__name__}.")]
    later = (f"{app.name}.kinds" for app in apps.get_app_configs() if app.label != "learning")
    names += [name for name in later if name.startswith("healthapp.") and find_spec(name)]
    found = (getattr(import_module(name), "KIND", None) for name in names)
    return {kind.name: kind for kind in found if kind}
