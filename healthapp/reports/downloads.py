"""An issued report's files, for pages and the API alike."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from healthapp.reports import issuing
from healthapp.reports.models import Report


def download(report: Report, part: str) -> HttpResponse:
    if not report.issued_at:
        raise Http404(issuing.NOT_ISSUED)
    disposition = content_disposition_header(True, issuing.file_name(report, part))
    return HttpResponse(
        issuing.read(report, part),
        content_type=issuing.FILES[part][1],
        headers={"Content-Disposition": str(disposition)},
    )
