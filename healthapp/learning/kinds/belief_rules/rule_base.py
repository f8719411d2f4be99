"""A belief rule base with the names of its inputs and grades, as a version stores it."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

from diagnostics.belief_rules.rules import Rules
from healthapp.learning.data import Input
from healthapp.learning.kind import State

if TYPE_CHECKING:
    from diagnostics.belief_rules.training import Part


@dataclass(frozen=True)
class RuleBase:
    inputs: list[Input]
    grades: list[str]
    expert: Rules
    trained: list["Part"]  # none where the expert's rules stand as they are
    threshold: float = 0.0

    @classmethod
    def from_state(cls, state: State) -> Self:
        inputs = [Input.from_json(each) for each in state["inputs"]]
        grades, expert = list(map(str, state["grades"])), Rules.checked(**state["expert"])
        trained = []
        for part in state["trained"]:
            from diagnostics.belief_rules.training import Part

            trained.append(Part(Rules.checked(**part["rules"]), abs(float(part["activations"]))))
        shape = (len(inputs), len(expert.beliefs), len(grades))
        for rules in (expert, *(part.rules for part in trained)):
            if (len(rules.sizes), *rules.beliefs.shape) != shape:
                raise ValueError("The rules do not match their inputs and grades.")
        return cls(inputs, grades, expert, trained, float(state["threshold"]))

    def state(self) -> State:
        return {
            "inputs": [asdict(each) for each in self.inputs],
            "grades": self.grades,
            "expert": self.expert.as_lists(),
            "trained": [
                {"rules": part.rules.as_lists(), "activations": part.activations}
                for part in self.trained
            ],
            "threshold": self.threshold,
        }

    @property
    def parts(self) -> list["Part"]:
        from diagnostics.belief_rules.training import Part

        return self.trained or [Part(self.expert, 1.0)]

    @property
    def rules(self) -> Rules:
        """The rules in use, for reading: with partitions, their average."""
        from diagnostics.belief_rules.training import average_rules

        return average_rules(self.parts)

    def named_values(self, rules: Rules) -> list[list[Any]]:
        """The referential values, with a category's names in place of its codes."""
        axes = zip(self.inputs, rules.referential_values, strict=True)
        return [list(column.categories) or axis.tolist() for column, axis in axes]

    def premises(self, rules: Rules) -> list[list[str]]:
        """For each rule, its referential values in words."""
        words = [
            [column.say(value) for value in axis]
            for column, axis in zip(self.inputs, rules.referential_values, strict=True)
        ]
        return [
            [axis[place] for axis, place in zip(words, places, strict=True)]
            for places in rules.positions().tolist()
        ]
