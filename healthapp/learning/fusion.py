"""One opinion from the models that answer the same question about the same observation."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from diagnostics.findings import ZONES, Finding, Zone
from healthapp.learning.answering import decide_grades
from healthapp.learning.models import Verdict

# What a model counts for when no labelled row has measured it.
UNMEASURED_RELIABILITY = 0.5
FINE, ATTENTION = "nothing calls for attention", "needs attention"
_DISAGREE = "The models disagree."


@dataclass(frozen=True)
class Opinion:
    verdicts: list[Verdict]  # the most urgent first
    headline: str
    beliefs: dict[str, float]
    decided: bool
    attention: bool

    @property
    def question(self) -> str:
        return self.verdicts[0].model.question

    @property
    def worrying_grades(self) -> list[str]:
        return [*self.verdicts[0].version.attention, ATTENTION]

    @property
    def unassigned(self) -> float:
        return max(1 - sum(self.beliefs.values()), 0.0) if self.beliefs else 0.0

    @property
    def disagreement(self) -> str:
        """A sentence, or "" where the models agree."""
        decided = [verdict for verdict in self.verdicts if verdict.decided]
        same_grades = len({frozenset(verdict.beliefs) for verdict in decided}) == 1
        if len({(each.attention, each.grade if same_grades else "") for each in decided}) < 2:
            return ""
        sides = (f"{each.model.method.title}: {each.headline}" for each in decided)
        return f"{_DISAGREE} {'. '.join(sides)}."

    @property
    def zone(self) -> Zone:
        """A model that may raise an alarm is never voted into silence, nor is a grave input."""
        raised = [zone for zone in ZONES for v in self.verdicts if v.attention and v.zone == zone]
        if self.attention:
            return raised[-1] if raised else "notify"
        far_out = not self.decided and any(verdict.far_out for verdict in self.verdicts)
        return "notify" if far_out or "alarm" in raised else "safe"

    def finding(self) -> Finding | None:
        if self.zone == "safe":
            return None
        first = self.verdicts[0]
        opening = self.question if self.question.endswith("?") else f"{self.question}:"
        said = [
            opening,
            f"{self.headline}.",
            # Who said what matters most when a dissenter alone is the reason for the finding.
            _DISAGREE if self.attention and self.disagreement else self.disagreement,
            *first.reasons[: first.model.method.reasons_in_a_finding],
        ]
        if any(each.version.simulated for each in self.verdicts):
            said.append("The model was made from simulated data.")
        return Finding(
            kind="model",
            rule=first.model.topic,
            zone=self.zone,
            parameters=(),
            message=" ".join(filter(None, said)),
            value=first.value,
            source_id=first.version_id,
        )

    def lines(self) -> list[str]:
        """The explanation as plain sentences, with marked quantities."""
        lines = [self.disagreement] if self.disagreement else []
        if self.beliefs:
            shares = self.beliefs | {"unassigned": self.unassigned}
            held = (f"{grade} {belief:.0%}" for grade, belief in shares.items() if belief >= 0.005)
            lines.append(f"Belief: {', '.join(held)}.")
        for verdict in self.verdicts:
            mark = ", from simulated data" if verdict.version.simulated else ""
            source = f"{verdict.model.method.title}, version {verdict.version.number}{mark}"
            lines.append(" ".join([f"{source}: {verdict.headline}.", *verdict.reasons]))
        return lines


def opinions(verdicts: Iterable[Verdict]) -> Iterator[Opinion]:
    together: dict[tuple[int, str], list[Verdict]] = {}
    for verdict in verdicts:
        together.setdefault((verdict.observation_id, verdict.model.topic), []).append(verdict)
    return map(fuse, together.values())


def fuse(verdicts: list[Verdict]) -> Opinion:
    """By the ER rule, each with its measured reliability. Of two lives, the shorter counts."""
    ranked = sorted(
        verdicts,
        key=lambda v: (not v.attention, not v.decided, not v.far_out, -v.urgency, v.model_id),
    )
    first, graded = ranked[0], [each for each in ranked if each.decided and each.beliefs]
    if len(graded) < 2 or (first.attention and not first.beliefs):
        return Opinion(
            ranked, first.headline, first.ordered_beliefs, first.decided, first.attention
        )

    from diagnostics.evidence.combination import combine_evidence

    if len({(frozenset(v.beliefs), frozenset(v.version.attention)) for v in graded}) == 1:
        grades, attention = list(graded[0].ordered_beliefs), graded[0].version.attention
        table = [[each.beliefs[grade] for grade in grades] for each in graded]
    else:  # with different grades, all that they have in common is whether to look at the part
        grades, attention = [FINE, ATTENTION], [ATTENTION]
        table = [[max(sum(v.beliefs.values()) - v.urgency, 0), v.urgency] for v in graded]
    pieces = np.array(table) / np.maximum(np.sum(table, axis=1, keepdims=True), 1)  # rounding
    trust = [each.version.reliability or UNMEASURED_RELIABILITY for each in graded]
    beliefs = combine_evidence(pieces, trust, trust)[0]
    decision = decide_grades(grades, beliefs[None], attention)
    grade, calls = str(decision.grades[0]), bool(decision.attention[0])
    fused = dict(zip(grades, beliefs.tolist(), strict=True))
    if not grade:
        return Opinion(ranked, "No verdict", fused, False, False)
    # A good grade is never worded as a release.
    words = grade if calls else FINE
    headline = f"{words[:1].upper()}{words[1:]} ({fused[grade]:.0%} belief, {len(graded)} models)"
    return Opinion(ranked, headline, fused, True, calls)
