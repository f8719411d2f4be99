"""Templates as files that are uploaded and downloaded."""

from io import BytesIO
from typing import IO

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from diagnostics.readers.results import Unreadable
from diagnostics.readers.text import Text
from healthapp.fleet.models import Aircraft
from healthapp.fleet.template_setup import export_aircraft, export_template
from healthapp.fleet.templates import MAX_TEMPLATE_BYTES, Blueprint, all_templates


def text_of(file: IO[bytes]) -> str:
    data = file.read(MAX_TEMPLATE_BYTES + 1)
    if len(data) > MAX_TEMPLATE_BYTES:
        raise ValidationError(f"A template can have at most {MAX_TEMPLATE_BYTES:,} bytes.")
    try:
        return b"".join(Text(BytesIO(data), "template").blocks()).decode()
    except Unreadable:
        raise ValidationError("This is not a TOML file: it is empty, or is not text.") from None


def template_or_404(name: str) -> Blueprint:
    if blueprint := all_templates().get(name):
        return blueprint
    raise Http404(f"There is no template “{name}”.")


def download_template(name: str) -> HttpResponse:
    return _download(name, export_template(template_or_404(name).name))


def download_aircraft(aircraft: Aircraft) -> HttpResponse:
    return _download(f"like-{aircraft}", export_aircraft(aircraft))


def _download(name: str, text: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)}.toml")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(text, "application/toml; charset=utf-8", headers=headers)
