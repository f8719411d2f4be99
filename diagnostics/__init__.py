"""The methods of AeroVitals: arrays in, plain results out. Nothing here imports Django."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that reading a log never waits for numba or scikit-learn.
_HOMES = {
    "BeliefRuleBase": "belief_rules.estimator",
    "CaseBasedClassifier": "cases.classifier",
    "ERRuleClassifier": "evidence.classifier",
    "RemainingLifeRegressor": "life.regressor",
    "RuleSetClassifier": "rules.classifier",
    "TriTrainingClassifier": "tri_training.classifier",
    "combine_evidence": "evidence.combination",
    "diagnose_bearing": "vibration.envelope",
    "eemd": "vibration.modes",
    "imf_entropy": "vibration.modes",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
