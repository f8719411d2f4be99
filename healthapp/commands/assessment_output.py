"""What `assess` prints."""

import json
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from diagnostics.units import render
from healthapp.commands.assessment import Assessed
from healthapp.fleet.models import Component, Zone
from healthapp.health.findings import live
from healthapp.health.models import Finding
from healthapp.recordings.models import LOG_KINDS, File, Recording
from healthapp.recordings.uploads import visible_files
from healthapp.reports import issuing
from healthapp.reports.models import Kind
from healthapp.reports.output.pdf import pdf_of
from healthapp.wording import some_of

MOST_FINDINGS_AS_TEXT = 25


def as_data(assessed: Assessed) -> dict[str, Any]:
    recordings = Recording.objects.filter(counted=True).select_related("file").reverse()
    return {
        "template": assessed.aircraft.template,
        "files": [_file(file) for file in visible_files()],
        "recordings": [_recording(recording) for recording in recordings],
        "components": [_component(component) for component in assessed.components],
    }


def as_text(result: dict[str, Any]) -> str:
    outcomes = Counter(file["outcome"].replace("_", " ") for file in result["files"])
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    lines = [f"Files: {counts}. Template: {result['template']}."]
    for file in result["files"]:
        if file["message"] and file["outcome"] != File.Outcome.NO_ENGINE_RUN:
            lines.append(f"  {file['message']}")
        if question := file.get("question"):
            lines.append(f"    {_how_to_answer(question)}")
    for component in result["components"]:
        lines += ["", f"{component['name']}: {component['status'].upper()}. {component['reason']}"]
        findings = component["findings"]
        by_zone = sorted(findings, key=lambda each: -Zone.values.index(each["zone"]))
        worst = by_zone[:MOST_FINDINGS_AS_TEXT]
        for finding in (each for each in findings if each in worst):
            when = (finding["start"] or finding["file"]).replace("T", " ")
            lines.append(f"  {when}  {Zone(finding['zone']).label:<17}  {finding['message']}")
        if len(findings) > len(worst):
            lines.append(f"  And {len(findings) - len(worst):,} more: see --json.")
    if any(component["limits_unconfirmed"] for component in result["components"]):
        lines += ["", "The template's limits are not confirmed against the aircraft's manual."]
    return "\n".join(lines)


def as_pdf(assessed: Assessed, unread: list[str]) -> bytes:
    aircraft, parts = assessed.aircraft, assessed.components
    if len(parts) == 1 and not aircraft.recordings.filter(kind__in=LOG_KINDS).exists():
        report = issuing.draft(None, Kind.HEALTH, component=parts[0])
        report.subject = parts[0].name
    else:  # a table may have brought units of its own, which are on no aircraft
        own = all(part.aircraft_id == aircraft.pk for part in parts)
        report = issuing.draft(None, Kind.HEALTH, aircraft if own else None)
    caveats = ["Made from these files alone. Statuses are as of the last recording."]
    if unread:
        caveats.append(f"Could not be read, and left out: {some_of(unread)}.")
    return pdf_of(issuing.compose(report, *caveats))


def _how_to_answer(question: dict[str, Any]) -> str:
    option = f"--answer {question['key']}="
    if question["proposal"]:
        proposal = json.dumps(question["proposal"], ensure_ascii=False)
        return f"Give --accept-proposal, or {option}@FILE with a corrected copy of: {proposal}"
    return f"Give {option}{'|'.join(each['value'] for each in question['options']) or 'REPLY'}"


def _time(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def _file(file: File) -> dict[str, Any]:
    question = {"question": file.question} if file.question else {}
    return {"name": file.name, "outcome": file.outcome, "message": file.message, **question}


def _recording(recording: Recording) -> dict[str, Any]:
    return {
        "file": recording.file.name,
        "kind": recording.kind,
        "start": _time(recording.start),
        "seconds": round(recording.seconds),
        "parameters": recording.parameters,
        "quality": recording.quality,
    }


def _component(component: Component) -> dict[str, Any]:
    findings = live().filter(component=component).select_related("recording__file")
    findings = findings.defer("recording__parameters", "recording__quality")
    return {
        "name": component.name,
        "status": component.status,
        "reason": render(component.status_reason),
        "limits_unconfirmed": component.limits_unconfirmed,
        "findings": [_finding(finding) for finding in findings.order_by("order", "offset", "id")],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "file": finding.recording.file.name,
        "kind": finding.kind,
        "zone": finding.zone,
        "parameters": finding.parameters,
        "start": _time(finding.start),
        "seconds": round(finding.seconds),
        "message": render(finding.message),
        "causes": finding.causes,
    }
