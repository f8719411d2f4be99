"""The belief rule base as a kind of model."""

from healthapp.learning.kinds.belief_rules.kind import BeliefRules

KIND = BeliefRules()
