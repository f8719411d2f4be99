"""Findings as a table."""

from collections.abc import Mapping

from django.db.models import QuerySet

from diagnostics.units import render
from healthapp.health.models import Finding
from healthapp.spreadsheets import Sheet

_COLUMNS = {
    "aircraft": "aircraft__registration",
    "component": "component__name",
    "serial number": "component__serial_number",
    "file": "recording__file__name",
    "start": "start",
    "cycle": "observation__cycle",
    "seconds": "seconds",
    "kind": "kind",
    "zone": "zone",
    "rule": "rule",
    "alert": "alert",
}


def findings_sheet(findings: QuerySet[Finding], preferred: Mapping[str, str]) -> Sheet:
    stored = findings.values_list("parameters", "message", "causes", *_COLUMNS.values())
    rows = (
        [*plain, ", ".join(parameters), render(message, preferred), "; ".join(causes)]
        for parameters, message, causes, *plain in stored.iterator()
    )
    return [*_COLUMNS, "parameters", "message", "check first"], rows
