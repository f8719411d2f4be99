"""Of the findings that one fault gives in a flight, the one that says it best."""

from diagnostics.findings import ZONES, Finding
from diagnostics.flight.patterns import oil, valve
from diagnostics.flight.positions import family_of


def without_echoes(findings: list[Finding]) -> list[Finding]:
    """Leaves out what only repeats a graver finding: a dead cylinder is also cold and unsteady."""
    dead = dead_cylinders(findings)
    starved = any(each.parameters == ("oil_pressure",) for each in _grave(findings))
    ranked = sorted(findings, key=lambda each: -ZONES.index(each.zone))

    def is_echo(finding: Finding) -> bool:
        name = finding.parameters[0]
        if finding.rule == oil.RULE:
            return starved
        if finding.kind == "limit":
            cold = is_cold(finding, "cht") and name.removeprefix("cht") in dead
            return cold or any(_covers(each, finding) for each in ranked[: ranked.index(finding)])
        return finding.rule == valve.RULE and name.removeprefix("egt") in dead

    return [finding for finding in findings if not is_echo(finding)]


def _covers(first: Finding, other: Finding) -> bool:
    """Whether one excursion passed both bounds. Advisories stay apart, to escalate by count."""
    return (
        bool(_grave([first]))
        and (first.parameters, first.unit) == (other.parameters, other.unit)
        and first.offset < other.offset + other.seconds
        and other.offset < first.offset + first.seconds
    )


def _grave(findings: list[Finding]) -> list[Finding]:
    return [each for each in findings if each.kind == "limit" and each.zone != "notify"]


def dead_cylinders(findings: list[Finding]) -> set[str]:
    cold = (each for each in _grave(findings) if is_cold(each, "egt"))
    return {each.parameters[0].removeprefix("egt") for each in cold}


def is_cold(finding: Finding, family: str) -> bool:
    """Whether it is about one cylinder's temperature being below its siblings'."""
    below = finding.unit.startswith("delta_") and (finding.value or 0) < 0
    return below and family_of(finding.parameters[0]) == family
