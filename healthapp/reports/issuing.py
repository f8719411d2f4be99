"""Asking for a report, and issuing it."""

import hashlib
import json
from datetime import UTC, date, datetime, time, timedelta
from importlib import import_module
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from healthapp import storage, wording
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.fleet.models import Aircraft, Component
from healthapp.jobs.queue import enqueue
from healthapp.reports.document import FORMAT_VERSION, Document, Section, Text, Verdict
from healthapp.reports.models import Kind, Report
from healthapp.reports.output.pdf import pdf_of
from healthapp.reports.output.workbook import workbook_of
from healthapp.reports.scope import Scope
from healthapp.spreadsheets import CONTENT_TYPES

NOTICE = (
    "This report is advice, not a release to service. It does not declare any aircraft or part "
    "airworthy, and it lengthens no interval: the manufacturer's instructions and the approved "
    "maintenance programme govern."
)
SIGNATORIES = ("Prepared by", "Reviewed by")
NOT_ISSUED = "This report has not been issued. Its job says how far it has got."
# The kinds that cover a period, and its usual length. The others describe the present.
USUAL_DAYS: dict[str, int] = {Kind.MIS: 30, Kind.RELIABILITY: 365}
FIRST_DAY = date(1950, 1, 1)
FILES = {"pdf": ("pdf", "application/pdf"), "workbook": ("xlsx", CONTENT_TYPES["xlsx"])}


def request_report(
    user: User | None,
    kind: str,
    aircraft: Aircraft | None = None,
    component: Component | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
) -> Report:
    """Days are in UTC, and both are included."""
    if (first_day or last_day) and kind not in USUAL_DAYS:
        raise ValidationError("This kind of report describes the present: leave the days blank.")
    for name, given in (("first_day", first_day), ("last_day", last_day)):
        if given and not FIRST_DAY <= given <= timezone.now().date() + timedelta(days=1):
            raise ValidationError({name: f"Choose a day between {FIRST_DAY.year} and today."})
    start = datetime.combine(first_day, time(), UTC) if first_day else None
    end = datetime.combine(last_day, time(), UTC) + timedelta(days=1) if last_day else None
    with transaction.atomic():
        report = queue_report(draft(user, kind, aircraft, component, start, end))
        audit.record(user, "asked for", report)
    return report


def draft(
    user: User | None,
    kind: str,
    aircraft: Aircraft | None = None,
    component: Component | None = None,
    start: datetime | None = None,
    end: datetime | None = None,
) -> Report:
    """A checked report that is not saved."""
    if kind not in Kind.values:
        raise ValidationError({"kind": f"Choose one of: {', '.join(Kind.values)}."})
    if component and kind != Kind.HEALTH:
        raise ValidationError("Only a health report can be about one component.")
    if component and aircraft and component.aircraft_id != aircraft.pk:
        raise ValidationError(f"{component} is not installed on {aircraft}.")
    aircraft = component.aircraft if component else aircraft
    report = Report(kind=kind, aircraft=aircraft, component=component, requested_by=user)
    report.subject = f"{aircraft or ''} {component or ''}".strip() or "Fleet"
    report.units = user.preferred_units if user else {}
    if kind in USUAL_DAYS:
        report.end = min(end, report.requested_at) if end else report.requested_at
        report.start = start or report.end - timedelta(days=USUAL_DAYS[kind])
        if report.start >= report.end:
            raise ValidationError({"first_day": "The period must start before it ends."})
    return report


def queue_report(report: Report) -> Report:
    """Call it inside a transaction."""
    report.save()
    report.job = enqueue("make_report", user=report.requested_by, report_id=report.pk)
    report.save(update_fields=["job"])
    return report


def compose(report: Report, *caveats: str) -> Document:
    now = timezone.now()
    scope = Scope(
        None if report.component else report.aircraft,
        report.component,
        report.start or now,
        report.end or now,
        now,
        report.units,
    )
    kind = import_module(f"healthapp.reports.kinds.{report.kind}.report")
    first, *rest = kind.sections(scope)
    if scope.is_being_assessed():
        caveats += ("Some data was still being assessed, and may be missing from this report.",)
    verdict, *others = first.blocks
    first = Section(first.title, [verdict, *(Text(each, "warning") for each in caveats), *others])
    facts = [*kind.facts(scope), ("Issued", wording.when(now))]
    if report.requested_by:
        facts.append(("Asked for by", str(report.requested_by)))
    return Document(
        title=report.get_kind_display(),
        subject=report.subject,
        number=f"No. {report.pk}" if report.pk else "",
        issued_at=now,
        facts=facts,
        simulated=scope.has_simulated_data(),
        sections=[first, *rest],
        notice=NOTICE,
        signatories=SIGNATORIES,
    )


def store_files(report: Report, document: Document) -> dict[str, Any]:
    """Returns the fields that make the report an issued one."""
    pdf, name = pdf_of(document), f"reports/{report.pk}"
    verdict = document.sections[0].blocks[0]
    assert isinstance(verdict, Verdict)
    return {
        "issued_at": document.issued_at,
        "simulated": document.simulated,
        "headline": f"{verdict.badge.text}. {verdict.text}",
        "content": storage.store(f"{name}.json", document.as_json().encode()),
        "pdf": storage.store(f"{name}.pdf", pdf),
        "workbook": storage.store(f"{name}.xlsx", workbook_of(document)),
        "sha256": hashlib.sha256(pdf).hexdigest(),
    }


def read(report: Report, part: str) -> bytes:
    """`part` is "content" or a key of FILES."""
    with default_storage.open(getattr(report, part)) as file:
        return file.read()


def content_of(report: Report) -> dict[str, Any]:
    content = json.loads(read(report, "content"))
    if content["format_version"] > FORMAT_VERSION:
        raise ValidationError("A newer version of AeroVitals made this report. Open its PDF.")
    return content


def file_name(report: Report, part: str) -> str:
    words = slugify(f"{report.kind} {report.subject} {report.issued_at:%Y-%m-%d} {report.pk}")
    return f"{words}.{FILES[part][0]}"
