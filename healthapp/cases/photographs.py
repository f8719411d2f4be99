"""A case's photographs. What is shown is drawn afresh, so it holds pixels and nothing else."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse
from PIL import Image, ImageOps

from healthapp import storage
from healthapp.accounts import audit
from healthapp.accounts.models import User
from healthapp.cases.models import Case, Photograph
from healthapp.fleet import saving

MOST_BYTES = 25 * 2**20
MOST_PIXELS = 60_000_000
MOST_ON_A_CASE = 20
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
_SHOWN_SIDE, _THUMBNAIL_SIDE = 3000, 480


@dataclass(frozen=True)
class Picture:
    name: str
    original: bytes
    shown: bytes
    thumbnail: bytes


def read_pictures(files: Sequence["File[bytes]"]) -> list[Picture]:
    """All of them, or a ValidationError that names the first at fault."""
    if len(files) > MOST_ON_A_CASE:
        raise _too_many()
    return [_read(str(file.name)[-200:], file.read(MOST_BYTES + 1)) for file in files]


@transaction.atomic
def attach(user: User | None, case: Case, pictures: Sequence[Picture]) -> None:
    if pictures and case.photographs.filter(retired=False).count() + len(pictures) > MOST_ON_A_CASE:
        raise _too_many()
    for picture in pictures:
        stem = f"photographs/{uuid4().hex}"
        case.photographs.create(
            name=picture.name,
            original=storage.store(stem, picture.original),
            shown=storage.store(f"{stem}.jpg", picture.shown),
            thumbnail=storage.store(f"{stem}-small.jpg", picture.thumbnail),
        )
        audit.record(user, "added a photograph to", case, name=picture.name)


def remove(user: User | None, photograph: Photograph) -> None:
    saving.change(user, photograph, "removed", retired=True)


def shown(photograph: Photograph, small: bool = False) -> FileResponse:
    stored = default_storage.open(photograph.thumbnail if small else photograph.shown)
    response = FileResponse(stored, content_type="image/jpeg", filename=f"{photograph.pk}.jpg")
    response["Cache-Control"] = "private, no-cache"
    return response


def original(user: User, photograph: Photograph) -> FileResponse:
    """It may say where it was taken, so each download is in the audit trail."""
    audit.record(user, "downloaded", photograph)
    return FileResponse(
        default_storage.open(photograph.original),
        as_attachment=True,
        filename=photograph.name,
        content_type="application/octet-stream",
    )


def _too_many() -> ValidationError:
    return _refusal(f"A case may have {MOST_ON_A_CASE} photographs.")


def _refusal(message: str) -> ValidationError:
    return ValidationError({"photographs": message})


def _read(name: str, content: bytes) -> Picture:
    if len(content) > MOST_BYTES:
        raise _refusal(f"“{name}” is over the limit of {MOST_BYTES >> 20} MB.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image = _as_colours(ImageOps.exif_transpose(opened))
    except Image.DecompressionBombError:
        raise _refusal(
            f"“{name}” is over the limit of {MOST_PIXELS // 10**6} megapixels."
        ) from None
    except (OSError, ValueError, SyntaxError, TypeError):
        raise _refusal(
            f"“{name}” is not an image, or it is damaged. Choose a JPEG, PNG, TIFF, WebP or BMP."
        ) from None
    return Picture(name, content, _jpeg(image, _SHOWN_SIDE), _jpeg(image, _THUMBNAIL_SIDE))


def _as_colours(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # a microscope's 16 bits would be cut off as white
        levels = image.convert("F")
        brightest = max(levels.getextrema()[1], 1e-9)
        image = levels.point(lambda level: level * (255 / brightest))  # type: ignore[operator]
    colours = Image.new("RGB", image.size, "white")
    colours.paste(layer := image.convert("RGBA"), mask=layer)
    return colours


def _jpeg(image: Image.Image, side: int) -> bytes:
    image.thumbnail((side, side))
    image.save(content := io.BytesIO(), "JPEG", quality=90)
    return content.getvalue()
